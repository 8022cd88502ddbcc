package dev.forebay.outbox.postgres.connection;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.PostgresConfig;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.pgclient.ChannelBinding;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import io.vertx.pgclient.SslNegotiation;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.TrustManagerFactory;

/** Turns the configuration into the client's options. */
record ConnectOptions(PostgresConfig config, String applicationName, ClientSSLOptions tls) {
    ConnectOptions(PostgresConfig config, String applicationName) {
        this(config, applicationName, tls(config));
    }

    /** Gives the ways to connect, which are tried in turn. */
    List<PgConnectOptions> waysTo(Address host) {
        SslMode mode = SslMode.valueOf(config.sslMode().name());
        if (mode == SslMode.PREFER) {
            // The client's own fallback leaves its first socket open, and with it a process of Postgres's.
            return List.of(to(host, SslMode.REQUIRE), to(host, SslMode.DISABLE));
        }
        // A server before version 17 knows only the usual way to begin TLS, which checks just as much.
        return config.directTls()
                ? List.of(to(host, mode).setSslNegotiation(SslNegotiation.DIRECT), to(host, mode))
                : List.of(to(host, mode));
    }

    private PgConnectOptions to(Address host, SslMode mode) {
        // These replace the client's defaults, one of which PgBouncer refuses.
        Map<String, String> properties =
                new HashMap<>(Map.of("application_name", applicationName, "client_encoding", "utf8"));
        if (config.options() != null) {
            properties.put("options", config.options());
        }
        return new PgConnectOptions()
                .setHost(host.host())
                .setPort(host.port())
                .setUser(config.user())
                .setPassword(config.password().value())
                .setDatabase(config.database())
                .setProperties(properties)
                .setSslMode(mode)
                .setSslOptions(tls)
                .setChannelBinding(
                        ChannelBinding.valueOf(config.channelBinding().name()))
                // No statement outlives its call. That suits a pooler, and a table that grows a thousandfold in a
                // minute, for which a cached plan would be wrong.
                .setUseLayer7Proxy(true);
    }

    private static ClientSSLOptions tls(PostgresConfig config) {
        boolean checksName = config.sslMode() == PostgresConfig.SslMode.VERIFY_FULL;
        boolean checksAuthority = checksName || config.sslMode() == PostgresConfig.SslMode.VERIFY_CA;
        ClientSSLOptions options = new ClientSSLOptions()
                .setTrustAll(!checksAuthority)
                .setHostnameVerificationAlgorithm(checksName ? "HTTPS" : "");
        TrustOptions authority = config.tls().trust();
        // The client refuses to verify without one, and the JVM's own serve most hosted databases.
        return options.setTrustOptions(authority == null && checksAuthority ? jvmAuthorities() : authority)
                .setKeyCertOptions(config.tls().identity());
    }

    private static TrustOptions jvmAuthorities() {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            return TrustOptions.wrap(factory);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
