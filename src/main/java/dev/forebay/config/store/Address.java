package dev.forebay.config.store;

import dev.forebay.config.yaml.Setting;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a server listens. */
public record Address(String host, int port) {
    private static final Pattern SHAPE =
            Pattern.compile("(?:\\[(?<ipv6>[0-9A-Fa-f:.]+)]|(?<host>[\\w.-]+))(?::(?<port>[0-9]{1,5}))?");

    static Address read(Setting at, int defaultPort) {
        Address address = parse(at.requiredText(), defaultPort);
        if (address == null) {
            at.reject("must look like host:" + defaultPort);
        }
        return Objects.requireNonNullElse(address, new Address("localhost", defaultPort));
    }

    /** Null if it is malformed. */
    static @Nullable Address parse(String text, int defaultPort) {
        Matcher address = SHAPE.matcher(text);
        if (!address.matches()) {
            return null;
        }
        int port = address.group("port") == null ? defaultPort : Integer.parseInt(address.group("port"));
        String host = Objects.requireNonNullElse(address.group("ipv6"), address.group("host"));
        return port >= 1 && port <= 65_535 ? new Address(host, port) : null;
    }

    /** Compose hands out names with {@code _}, which neither a URI nor a certificate may contain. */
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
