package dev.forebay.app;

import dev.forebay.config.Config;
import dev.forebay.config.ConfigFile;
import dev.forebay.config.yaml.ConfigException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option that every command shares. */
final class ConfigOption {
    @Option(
            names = {"-c", "--config"},
            required = true,
            paramLabel = "FILE",
            description = "The YAML configuration file.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    Path file;

    /** Throws a {@link StartFailure} that lists the file's mistakes. */
    Config load() {
        return open().atStart();
    }

    /** As {@link #load}, for a file that will be read again. */
    ConfigFile open() {
        try {
            return new ConfigFile(file, System.getenv());
        } catch (ConfigException e) {
            throw new StartFailure("Cannot use " + file + ":\n  " + String.join("\n  ", e.mistakes()), e);
        }
    }
}
