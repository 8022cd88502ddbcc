package dev.forebay.config.store;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TrustOptions;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The files of a TLS connection to a store, in PEM. Without {@code ca}, the JVM's own authorities are trusted.
 *
 * @param cert with {@code key}, for a server that asks the client to prove itself
 * @param serverName what every server's certificate must cover, in place of its host
 */
public record TlsConfig(
        @Nullable String ca,
        @Nullable String cert,
        @Nullable Secret key,
        @Nullable String serverName) {
    /** The last label starts with a letter, so that no IP address passes for a name. */
    private static final Pattern HOST_NAME =
            Pattern.compile("(?i)(?=.{1,253}$)([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?");

    public TlsConfig(@Nullable String ca, @Nullable String cert, @Nullable Secret key) {
        this(ca, cert, key, null);
    }

    /** Each key is a file's path. The files are read here, so that a mistake in one shows before any connection. */
    public static TlsConfig read(Setting at) {
        if (at.get("cert").isPresent() != at.get("key").isPresent()) {
            at.get(at.get("key").isPresent() ? "cert" : "key").reject("is required: cert and key go together");
        }
        String key = pem(at.get("key"), at.get("key").optionalText(), "PRIVATE KEY");
        return new TlsConfig(
                pem(at.get("ca"), at.get("ca").optionalText(), "CERTIFICATE"),
                pem(at.get("cert"), at.get("cert").optionalText(), "CERTIFICATE"),
                key == null ? null : new Secret(key));
    }

    /** For a store whose client honours {@code serverName}. */
    static TlsConfig readWithServerName(Setting at) {
        TlsConfig files = read(at);
        String name = at.get("serverName").optionalText();
        if (name != null && !HOST_NAME.matcher(name).matches()) {
            at.get("serverName").reject("must be a host name such as cache.example.com, with no port, '*' or '_'");
        }
        return new TlsConfig(files.ca, files.cert, files.key, name);
    }

    static @Nullable String pem(Setting at, @Nullable String path, String kind) {
        String text = path == null ? null : at.contentOf(path);
        if (text != null && !text.contains(kind + "-----")) {
            at.reject("must name a PEM file that holds a " + kind.toLowerCase(Locale.ROOT));
        } else if (text != null && text.contains("ENCRYPTED")) {
            at.reject("must name a key without a passphrase");
        }
        return text;
    }

    public @Nullable TrustOptions trust() {
        return ca == null ? null : new PemTrustOptions().addCertValue(Buffer.buffer(ca));
    }

    public @Nullable KeyCertOptions identity() {
        return cert == null || key == null
                ? null
                : new PemKeyCertOptions().addCertValue(Buffer.buffer(cert)).addKeyValue(Buffer.buffer(key.value()));
    }
}
