package dev.forebay.app;

import dev.forebay.config.ConfigFile;
import dev.forebay.config.yaml.ConfigException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that reads the configuration, and gives its exit code. */
@SuppressWarnings("NullAway.Init") // Set by picocli.
abstract class ConfigCommand implements Callable<Integer> {
    @Option(
            names = {"-c", "--config"},
            required = true,
            paramLabel = "FILE",
            description = "The YAML configuration file.")
    Path configPath;

    @Spec
    CommandSpec spec;

    void print(String line) {
        spec.commandLine().getOut().println(line);
    }

    /** Throws a {@link StartFailure} that lists the file's mistakes. */
    ConfigFile open() {
        try {
            return new ConfigFile(configPath, System.getenv());
        } catch (ConfigException e) {
            throw new StartFailure("Cannot use " + configPath + ":\n  " + String.join("\n  ", e.mistakes()), e);
        }
    }
}
