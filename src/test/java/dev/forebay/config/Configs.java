package dev.forebay.config;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.forebay.config.yaml.ConfigException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Loads configurations from text. */
public final class Configs {
    private static final String POSTGRES = "\npostgres: { url: \"postgres://localhost/forebay\" }\n";

    private Configs() {}

    /** Adds the one required setting that most tests do not care about. */
    public static Config of(String yaml) {
        return load(yaml + POSTGRES, Map.of());
    }

    static List<String> mistakesIn(String yaml) {
        return assertThrows(ConfigException.class, () -> of(yaml)).mistakes();
    }

    public static Config load(String yaml, Map<String, String> environment) {
        try {
            Path file = Files.writeString(Files.createTempFile("forebay", ".yaml"), yaml);
            try {
                return ConfigLoader.load(file, environment);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
