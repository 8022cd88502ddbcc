package dev.forebay.config;

import dev.forebay.base.Labelled;
import dev.forebay.config.store.TlsConfig;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The admin port. Without users it serves probes and metrics only.
 *
 * @param users {@code admin.token} is the first of them, if it is set
 */
public record AdminConfig(
        String host, int port, List<User> users, @Nullable TlsConfig tls) {
    /** The name of whoever has that setting's token. */
    private static final String TOKEN_USER = "admin.token";

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{M}\\p{N}_.@+-]{1,100}");

    /** Each may do all that those before it may. */
    public enum Role implements Labelled {
        VIEWER,
        OPERATOR,
        ADMIN;

        public boolean includes(Role other) {
            return compareTo(other) >= 0;
        }
    }

    public record User(String name, List<Secret> tokens, Role role) {}

    static AdminConfig read(Setting at, ServerConfig server) {
        int port = (int) at.get("port").number(8471, 0, 65_535);
        if (port != 0 && port == server.port()) {
            at.get("port").reject("must differ from server.port");
        }
        // The image sets this property, since nothing outside a container reaches its loopback.
        String host = at.get("host").text(System.getProperty("forebay.admin.host", "127.0.0.1"));
        return new AdminConfig(host, port, readUsers(at), ServerConfig.readTls(at.get("tls")));
    }

    private static List<User> readUsers(Setting admin) {
        List<User> users = new ArrayList<>();
        // Empty is allowed, so that "${ADMIN_TOKEN:-}" makes the token optional.
        Secret token = admin.get("token").optionalSecret();
        if (token != null) {
            users.add(new User(TOKEN_USER, List.of(token), Role.ADMIN));
        }
        admin.get("users").entries().forEach((name, at) -> {
            if (name.equals(TOKEN_USER) || !NAME.matcher(name).matches()) {
                at.reject("needs a name of up to 100 letters, digits, '_', '.', '@', '+' and '-', other than "
                        + TOKEN_USER);
            }
            List<Secret> tokens = at.get("tokens").secrets();
            for (User other : users) {
                if (tokens.stream().anyMatch(its -> !its.value().isEmpty() && other.tokens.contains(its))) {
                    at.get("tokens")
                            .reject("shares a token with " + (other.name.equals(TOKEN_USER) ? "" : "the user ")
                                    + other.name);
                }
            }
            at.get("role").require();
            users.add(new User(name, tokens, at.get("role").choice(Role.class, Role.VIEWER)));
        });
        return List.copyOf(users);
    }

    public @Nullable Secret token() {
        return users.isEmpty() || !users.get(0).name.equals(TOKEN_USER)
                ? null
                : users.get(0).tokens.get(0);
    }

    /** The user whose token an {@code Authorization} header has. */
    public @Nullable User userOf(@Nullable String authorization) {
        return users.stream()
                .filter(user -> user.tokens.stream().anyMatch(token -> token.isBearerIn(authorization)))
                .findFirst()
                .orElse(null);
    }
}
