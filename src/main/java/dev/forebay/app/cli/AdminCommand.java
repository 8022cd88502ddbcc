package dev.forebay.app.cli;

import dev.forebay.app.cli.tls.AdminTrust;
import dev.forebay.audit.AuditRecord.Port;
import dev.forebay.config.AdminConfig;
import dev.forebay.config.ConfigLoader;
import dev.forebay.config.store.Address;
import dev.forebay.config.yaml.ConfigException;
import dev.forebay.config.yaml.Secret;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IExitCodeGenerator;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** A command that talks to a gateway, and gives its exit code. No option takes the token, since anyone can read those. */
public abstract class AdminCommand implements Callable<Integer>, IExitCodeGenerator {
    private static final String TOKEN_VARIABLE = "FOREBAY_ADMIN_TOKEN";
    private static final String CLIENT_TOKEN_VARIABLE = "FOREBAY_TOKEN";
    static final String URL_VARIABLE = "FOREBAY_URL";
    private static final String DEFAULT_PUBLIC_URL = "http://127.0.0.1:8470";
    private static final String DEFAULT_URL = "http://127.0.0.1:8471";
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.[0-9]+){3}|\\[::1]");

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The gateway's configuration, for its admin port and token. Default: ./forebay.yaml. "
                    + TOKEN_VARIABLE + " overrides the token.")
    @Nullable
    Path file;

    @Option(
            names = "--url",
            paramLabel = "URL",
            converter = BaseUrl.class,
            description = "The admin port. Default: the file's, or else " + DEFAULT_URL + ".")
    @Nullable
    URI url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Use this user's token from the file. Default: admin.token, or the only user's.")
    @Nullable
    String user;

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            description = "A PEM file of the authorities to trust. The file's own admin.tls.cert needs none.")
    @Nullable
    Path ca;

    @Mixin
    protected final Output output = new Output();

    private boolean isPartial;

    protected ApiClient connect() {
        String variable = System.getenv().getOrDefault(TOKEN_VARIABLE, "").strip();
        Secret token = variable.isEmpty() || user != null ? null : new Secret(variable);
        Path source = file != null ? file : defaultFile(token);
        AdminConfig admin = source == null ? null : read(source);
        URI base = url != null ? url : admin == null ? URI.create(DEFAULT_URL) : urlOf(admin);
        SSLContext trust = trustFor(admin);
        if (token != null) {
            return new ApiClient(base, Port.ADMIN, trust, token, TOKEN_VARIABLE, this::notePartial);
        }
        if (admin == null && user != null) {
            throw new CommandFailure("--user needs the file that has the user: give --config FILE");
        }
        if (admin == null) {
            throw new CommandFailure("No admin token: set " + TOKEN_VARIABLE + ", or give --config FILE"
                    + (url == null ? ". " + ConfigOption.ABSENT + "; `forebay init` writes one" : ""));
        }
        return new ApiClient(
                base,
                Port.ADMIN,
                trust,
                tokenIn(admin, String.valueOf(source)),
                String.valueOf(source),
                this::notePartial);
    }

    /**
     * For a command that a client may run too. The variables may be set for a producer, so where there may be a user's
     * token as well, the client's is used only if it can list splits.
     */
    protected ApiClient connectAsClientOrUser() {
        String token = System.getenv().getOrDefault(CLIENT_TOKEN_VARIABLE, "").strip();
        String variable = System.getenv().getOrDefault(URL_VARIABLE, "").strip();
        boolean mayBeUser = System.getenv(TOKEN_VARIABLE) != null || defaultFile(null) != null;
        boolean namesPort = url != null || !variable.isEmpty();
        if (token.isEmpty() && !mayBeUser && file == null && user == null && namesPort) {
            throw new CommandFailure("No token: set " + CLIENT_TOKEN_VARIABLE + " for the public port, or "
                    + TOKEN_VARIABLE + " for the admin port");
        } else if (token.isEmpty() || file != null || user != null || (mayBeUser && !namesPort)) {
            return connect();
        }
        try {
            URI base = url != null ? url : namesPort ? urlIn(variable) : URI.create(DEFAULT_PUBLIC_URL);
            ApiClient client = new ApiClient(
                    base, Port.PUBLIC, trustFor(null), new Secret(token), CLIENT_TOKEN_VARIABLE, () -> {});
            if (mayBeUser) {
                client.call("GET", "/splits");
            }
            return client;
        } catch (CommandFailure failure) {
            if (!mayBeUser || (url != null && failure.code().matches("unauthorized|forbidden|unavailable"))) {
                throw failure;
            } else if (url == null) {
                output.remark("Using the admin port, and not " + URL_VARIABLE + ": " + failure.getMessage());
            }
            return connect();
        }
    }

    private static URI urlIn(String variable) {
        try {
            return new BaseUrl().convert(variable);
        } catch (TypeConversionException malformed) {
            throw new CommandFailure(URL_VARIABLE + " must look like " + DEFAULT_PUBLIC_URL);
        }
    }

    private @Nullable SSLContext trustFor(@Nullable AdminConfig admin) {
        try {
            return AdminTrust.of(admin == null ? null : admin.tls(), ca);
        } catch (IOException unreadable) {
            throw new CommandFailure("Cannot read " + ca);
        } catch (GeneralSecurityException faulty) {
            throw new CommandFailure("Cannot use " + (ca == null ? "admin.tls.cert" : ca) + ": " + faulty.getMessage());
        }
    }

    /** It never guesses among users, since the audit would name the wrong one. */
    private Secret tokenIn(AdminConfig admin, String source) {
        if (user == null && admin.token() != null) {
            return admin.token();
        }
        List<String> names = admin.users().stream().map(AdminConfig.User::name).toList();
        if (names.isEmpty()) {
            throw new CommandFailure(
                    source + " sets no admin.token and no admin.users, without which the admin API is off");
        }
        int index = user != null ? names.indexOf(user) : names.size() == 1 ? 0 : -1;
        if (index < 0) {
            throw new CommandFailure("Say who you are: set " + TOKEN_VARIABLE + ", or give --user with one of those in "
                    + source + ": " + String.join(", ", names));
        }
        return admin.users().get(index).tokens().get(0);
    }

    /** Picocli takes the higher of this and the command's own. */
    @Override
    public int getExitCode() {
        return isPartial ? Output.INCOMPLETE : 0;
    }

    private void notePartial() {
        if (!isPartial) {
            output.remark("Postgres is down, so this covers only the rows on the gateway's disk");
        }
        isPartial = true;
    }

    /** The file that happens to be in this folder may be another gateway's, or broken. */
    private @Nullable Path defaultFile(@Nullable Secret token) {
        Path ofTheImage = url == null ? ConfigOption.fileOfTheImage() : null;
        if (ofTheImage != null) {
            return ofTheImage;
        }
        if (token != null) {
            return url == null && hasToken(ConfigOption.DEFAULT, token) ? ConfigOption.DEFAULT : null;
        }
        // The token of a file that nobody has named does not leave this machine for a URL that is not the file's.
        boolean mayUse = url == null || LOOPBACK.matcher(url.getHost()).matches();
        return mayUse && Files.exists(ConfigOption.DEFAULT) ? ConfigOption.DEFAULT : null;
    }

    private static boolean hasToken(Path file, Secret token) {
        try {
            return ConfigLoader.load(file, System.getenv()).admin().users().stream()
                    .anyMatch(user -> user.tokens().contains(token));
        } catch (ConfigException unusable) {
            return false;
        }
    }

    private static AdminConfig read(Path file) {
        try {
            return ConfigLoader.load(file, System.getenv()).admin();
        } catch (ConfigException e) {
            throw new CommandFailure("Cannot use " + file + ": " + String.join("; ", e.mistakes()) + ". With --url and "
                    + TOKEN_VARIABLE + ", no file is needed");
        }
    }

    private static URI urlOf(AdminConfig admin) {
        String host = switch (admin.host()) {
            case "0.0.0.0" -> "127.0.0.1";
            case "::" -> "::1";
            default -> admin.host();
        };
        Address address = new Address(host, admin.port());
        if (admin.port() == 0 || !address.hasStandardName()) {
            throw new CommandFailure("The admin port cannot be reached as " + address + "; give --url");
        }
        return URI.create((admin.tls() == null ? "http://" : "https://") + address);
    }

    static final class BaseUrl implements ITypeConverter<URI> {
        @Override
        public URI convert(String text) {
            try {
                URI url = new URI(text.replaceFirst("/+$", ""));
                if (text.matches("(?i)https?://[^@?#]+") && url.getHost() != null && url.getPort() <= 65_535) {
                    return url;
                }
            } catch (URISyntaxException malformed) {
                // The parser's message would repeat the URL, which may contain a password.
            }
            throw new TypeConversionException("it must look like " + DEFAULT_URL);
        }
    }
}
