package dev.forebay.redis.client;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.store.TlsConfig;
import dev.forebay.config.yaml.Secret;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;
import org.jspecify.annotations.Nullable;

/** A server, and how to log in to it. */
public record Endpoint(Address address, @Nullable TlsConfig tls, String user, Secret password, int database) {
    /** For the name, the socket, TLS and the login together, which take several round trips. */
    static final int CONNECT_MILLIS = 10_000;

    private static final int MAX_PIPELINED = 100_000;

    public static Endpoint ofData(RedisConfig config, Address address) {
        return new Endpoint(address, config.tls(), config.user(), config.password(), config.database());
    }

    /** A client that has yet to connect. */
    Future<Redis> newClient(Vertx vertx) {
        if (address.hasStandardName()) {
            return Future.succeededFuture(Redis.createClient(vertx, options(address)));
        }
        // The client takes its host as part of a URI, so it gets the name's address instead.
        return ((VertxInternal) vertx)
                .nameResolver()
                .resolve(address.host())
                .map(found -> Redis.createClient(vertx, options(new Address(found.getHostAddress(), address.port()))));
    }

    /** The password stays out of the connection string, which the client quotes in its errors. */
    private RedisOptions options(Address target) {
        String uri = (tls == null ? "redis://" : "rediss://") + target + (database == 0 ? "" : "/" + database);
        RedisOptions options = new RedisOptions()
                .setConnectionString(uri)
                .setPreferredProtocolVersion(ProtocolVersion.RESP2)
                // Telling the server the library's name would cost each connection a round trip.
                .setClientId(false)
                .setMaxWaitingHandlers(MAX_PIPELINED);
        options.getNetClientOptions().setConnectTimeout(CONNECT_MILLIS);
        if (!user.isEmpty()) {
            options.setUser(user);
        }
        if (!password.value().isEmpty()) {
            options.setPassword(password.value());
        }
        if (tls != null) {
            options.getNetClientOptions()
                    .setSsl(true)
                    .setHostnameVerificationAlgorithm("HTTPS")
                    .setTrustOptions(tls.trust())
                    .setKeyCertOptions(tls.identity());
            if (tls.serverName() != null) {
                options.getNetClientOptions().setSslEngineOptions(new ServerNameEngine(tls.serverName()));
            }
        }
        return options;
    }
}
