package dev.forebay.app.cli;

import dev.forebay.config.AdminConfig;
import dev.forebay.config.ConfigLoader;
import dev.forebay.config.store.Address;
import dev.forebay.config.yaml.ConfigException;
import dev.forebay.config.yaml.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** A command that talks to a gateway, and gives its exit code. No option takes the token, since anyone can read those. */
abstract class AdminCommand implements Callable<Integer> {
    private static final String TOKEN_VARIABLE = "FOREBAY_ADMIN_TOKEN";
    private static final String DEFAULT_URL = "http://127.0.0.1:8471";

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The gateway's configuration, for its admin port and token. " + TOKEN_VARIABLE
                    + " overrides the token.")
    @Nullable
    Path file;

    @Option(
            names = "--url",
            paramLabel = "URL",
            converter = BaseUrl.class,
            description = "The admin port. Default: the file's, or else " + DEFAULT_URL + ".")
    @Nullable
    URI url;

    @Mixin
    final Output output = new Output();

    AdminClient connect() {
        Path source = file == null && url == null ? fileOfTheImage() : file;
        AdminConfig admin = source == null ? null : read(source);
        URI base = url != null ? url : admin == null ? URI.create(DEFAULT_URL) : urlOf(admin);
        String fromEnvironment =
                System.getenv().getOrDefault(TOKEN_VARIABLE, "").strip();
        if (!fromEnvironment.isEmpty()) {
            return new AdminClient(base, new Secret(fromEnvironment), TOKEN_VARIABLE);
        }
        if (admin == null) {
            throw new CommandFailure("No admin token: set " + TOKEN_VARIABLE + ", or give --config FILE");
        }
        if (admin.token() == null) {
            throw new CommandFailure(source + " sets no admin.token, without which the admin API is off");
        }
        return new AdminClient(base, admin.token(), String.valueOf(source));
    }

    /** The image sets this property, so that a command in the container needs no option. */
    private static @Nullable Path fileOfTheImage() {
        String path = System.getProperty("forebay.config");
        return path != null && Files.exists(Path.of(path)) ? Path.of(path) : null;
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
        return URI.create("http://" + address);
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
