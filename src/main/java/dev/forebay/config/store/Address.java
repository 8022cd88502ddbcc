package dev.forebay.config.store;

import dev.forebay.config.yaml.Setting;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a server listens. */
public record Address(String host, int port) {
    private static final Pattern SHAPE =
            Pattern.compile("(?:\\[(?<ipv6>[0-9A-Fa-f:.]+)]|(?<host>[\\w.-]+))(?::(?<port>[0-9]{1,5}))?");

    static Address read(Setting at, int defaultPort) {
        Matcher address = SHAPE.matcher(at.requiredText());
        if (address.matches()) {
            int port = address.group("port") == null ? defaultPort : Integer.parseInt(address.group("port"));
            if (port >= 1 && port <= 65_535) {
                return new Address(Objects.requireNonNullElse(address.group("ipv6"), address.group("host")), port);
            }
        }
        at.reject("must look like host:" + defaultPort);
        return new Address("localhost", defaultPort);
    }

    /** Compose hands out names with {@code _}, which neither a URI nor a certificate may hold. */
    public boolean hasStandardName() {
        try {
            return new URI("//" + this).getHost() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
