package dev.forebay.config;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import org.jspecify.annotations.Nullable;

/** The admin port. Without a token it serves probes and metrics only. */
public record AdminConfig(String host, int port, @Nullable Secret token) {
    static AdminConfig read(Setting at, ServerConfig server) {
        int port = (int) at.get("port").number(8471, 0, 65_535);
        if (port != 0 && port == server.port()) {
            at.get("port").reject("must differ from server.port");
        }
        // Empty is allowed, so that "${ADMIN_TOKEN:-}" makes the token optional.
        Secret token = at.get("token").optionalSecret();
        // The image sets this property, since nothing outside a container reaches its loopback.
        String host = at.get("host").text(System.getProperty("forebay.admin.host", "127.0.0.1"));
        return new AdminConfig(host, port, token);
    }
}
