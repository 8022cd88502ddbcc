package dev.forebay.config.store;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outbox's database.
 *
 * @param directTls whether TLS begins at once, without asking the server first
 * @param options server settings for the session, as libpq's parameter of that name
 */
public record PostgresConfig(
        StoreUrl url,
        String user,
        Secret password,
        String database,
        String schema,
        Duration timeout,
        SslMode sslMode,
        boolean directTls,
        TlsConfig tls,
        ChannelBinding channelBinding,
        @Nullable String options) {

    /** As in libpq. */
    public enum SslMode implements Labelled {
        DISABLE,
        ALLOW,
        PREFER,
        REQUIRE,
        VERIFY_CA,
        VERIFY_FULL
    }

    public enum ChannelBinding implements Labelled {
        DISABLE,
        PREFER,
        REQUIRE
    }

    public static PostgresConfig read(Setting at) {
        Setting urlAt = at.get("url");
        urlAt.require();
        StoreUrl url = StoreUrl.readLikeLibpq(urlAt, "postgres://localhost", List.of("postgres", "postgresql"), 5432);
        PostgresParameters parameters = new PostgresParameters(urlAt, url.query());
        String schema = at.get("schema").text("forebay");
        // The name is written into SQL, so nothing else may pass.
        if (!schema.matches("[a-z_][a-z0-9_]{0,62}")) {
            at.get("schema").reject("must be up to 63 lower-case letters, digits and underscores");
        }
        String user = parameters.get("user", url.user().isEmpty() ? System.getProperty("user.name") : url.user());
        PostgresTls tls = new PostgresTls(at, parameters);
        return new PostgresConfig(
                url,
                user,
                new Secret(parameters.get("password", url.password().value())),
                parameters.get("dbname", url.path().isEmpty() ? user : url.path()),
                schema,
                at.get("timeout").duration(Duration.ofMillis(1500), Duration.ofMillis(10), Duration.ofSeconds(10)),
                tls.mode,
                tls.direct,
                tls.files,
                parameters.choice("channel_binding", ChannelBinding.PREFER),
                parameters.get("options"));
    }
}
