package dev.forebay.config.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Redis or Postgres URL. It is parsed here because both clients misread unescaped passwords, and then quote them in
 * their errors.
 */
public record StoreUrl(
        String scheme, String user, Secret password, List<Address> addresses, String path, Map<String, String> query) {

    private static final Pattern SHAPE = Pattern.compile("(?<scheme>[A-Za-z]+)(?<driver>\\+\\w+)?://"
            + "(?:(?<user>[^:]*?)(?::(?<password>.*))?@(?![^/?]*@))?"
            + "(?<hosts>[^/?@]*)(?:/(?<path>[^?@]*))?(?:\\?(?<query>[^@]*))?");

    /** Takes exactly one host. */
    static StoreUrl read(Setting at, String fallback, List<String> schemes, int defaultPort) {
        return read(at, fallback, schemes, defaultPort, url -> {
            List<Address> addresses = addresses(url.group("hosts"), defaultPort);
            return addresses.size() == 1 && url.group("driver") == null ? addresses : List.of();
        });
    }

    /** Takes several hosts, also as the parameters {@code host} and {@code port}, and an ORM's {@code +driver}. */
    static StoreUrl readLikeLibpq(Setting at, String fallback, List<String> schemes, int defaultPort) {
        return read(at, fallback, schemes, defaultPort, url -> {
            Map<String, String> query = parameters(url.group("query"));
            List<Address> addresses = addresses(query.getOrDefault("host", url.group("hosts")), defaultPort);
            String ports = query.get("port");
            if (ports != null) {
                return withPorts(addresses, ports.split(",", -1));
            }
            // A parameter that replaces the host leaves the port as it was.
            List<Address> replaced = addresses(url.group("hosts"), defaultPort);
            return query.containsKey("host") && replaced.size() == 1
                    ? addresses(query.get("host"), replaced.get(0).port())
                    : addresses;
        });
    }

    /** The first host. */
    public String host() {
        return addresses.get(0).host();
    }

    public int port() {
        return addresses.get(0).port();
    }

    /** Every host with its port. Safe to log. */
    public String address() {
        return addresses.stream().map(Address::toString).collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
        return scheme + "://" + address() + "/" + path;
    }

    private static StoreUrl read(
            Setting at,
            String fallback,
            List<String> schemes,
            int defaultPort,
            Function<Matcher, List<Address>> hosts) {
        Matcher url = SHAPE.matcher(at.url(fallback));
        List<Address> addresses = url.matches() ? hosts.apply(url) : List.of();
        String scheme = addresses.isEmpty() ? "" : url.group("scheme").toLowerCase(Locale.ROOT);
        if (schemes.contains(scheme)) {
            Secret password = new Secret(decode(url.group("password")));
            Map<String, String> query = parameters(url.group("query"));
            return new StoreUrl(
                    scheme, decode(url.group("user")), password, addresses, decode(url.group("path")), query);
        }
        at.reject("must look like " + schemes.get(0) + "://user:password@host:" + defaultPort + "/database");
        return new StoreUrl(
                schemes.get(0), "", new Secret(""), List.of(new Address("localhost", defaultPort)), "", Map.of());
    }

    /** Empty if any of them is malformed. */
    private static List<Address> addresses(String list, int defaultPort) {
        String[] entries = list.split(",", -1);
        List<Address> addresses = Stream.of(entries)
                .flatMap(entry -> Stream.ofNullable(Address.parse(entry, defaultPort)))
                .toList();
        return addresses.size() == entries.length ? addresses : List.of();
    }

    /** There is one port for all the hosts, or one for each. */
    private static List<Address> withPorts(List<Address> hosts, String[] ports) {
        if (ports.length != 1 && ports.length != hosts.size()) {
            return List.of();
        }
        String list = IntStream.range(0, hosts.size())
                .mapToObj(i -> hosts.get(i).toString().replaceFirst("[0-9]+$", "") + ports[i % ports.length])
                .collect(Collectors.joining(","));
        return addresses(list, 0);
    }

    private static Map<String, String> parameters(@Nullable String query) {
        Map<String, String> parameters = new LinkedHashMap<>();
        for (String pair : query == null || query.isEmpty() ? new String[0] : query.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String name = decode(parts[0]);
            String value = parts.length == 2 ? decode(parts[1]) : "";
            // SQLAlchemy lists hosts by repeating the parameter.
            parameters.merge(name, value, (earlier, later) -> name.equals("host") ? earlier + "," + later : later);
        }
        return Collections.unmodifiableMap(parameters);
    }

    /** A plus sign, and a percent sign that starts no escape, stand for themselves. */
    private static String decode(@Nullable String part) {
        String escaped = Objects.requireNonNullElse(part, "").replaceAll("%(?![0-9A-Fa-f]{2})", "%25");
        return URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
    }
}
