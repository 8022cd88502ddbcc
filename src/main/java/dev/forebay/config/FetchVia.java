package dev.forebay.config;

import dev.forebay.config.yaml.Setting;
import org.jspecify.annotations.Nullable;

/**
 * A server that gets a source's fetches in place of the sender's hosts, with the same path and query.
 *
 * @param ca PEM of the authorities to trust, or null for the JVM's
 */
public record FetchVia(String origin, @Nullable String ca) {
    static @Nullable FetchVia read(Setting at) {
        if (!at.isPresent()) {
            return null;
        }
        String url = at.get("url").requiredText();
        if (!url.matches("https://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?/?")) {
            at.get("url").reject("must look like https://mirror.example.com:8443");
        }
        String file = at.get("ca").optionalText();
        String ca = file == null ? null : at.get("ca").contentOf(file);
        if (ca != null && !ca.contains("BEGIN CERTIFICATE")) {
            at.get("ca").reject("must be a file of certificates in PEM");
        }
        return new FetchVia(url.replaceFirst("/$", ""), ca);
    }
}
