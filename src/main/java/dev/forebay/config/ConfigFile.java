package dev.forebay.config;

import dev.forebay.config.yaml.ConfigException;
import dev.forebay.config.yaml.FileReads;
import dev.forebay.config.yaml.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The file that a gateway runs from, and the files that it names. For one thread at a time; its calls block. */
public final class ConfigFile {
    private static final List<String> RELOADABLE =
            List.of("queues", "providers", "sources", "topics", "clients", "secretsKey", "admin.token", "admin.users");

    private final Path path;
    private final Map<String, String> environment;
    private final Config atStart;
    private final Map<String, String> fixedValues;
    private FileReads lastRead = new FileReads();
    private FileReads lastSeen = lastRead;

    /** Throws a {@link ConfigException}. */
    public ConfigFile(Path path, Map<String, String> environment) {
        this.path = path;
        this.environment = environment;
        ConfigLoader.Reading reading = ConfigLoader.read(path, environment, lastRead);
        this.atStart = reading.config();
        this.fixedValues = fixedValuesOf(reading.root());
    }

    public Path path() {
        return path;
    }

    public Config atStart() {
        return atStart;
    }

    /** False if a pipe gave any of the settings. */
    public boolean isReloadable() {
        return lastRead.areRepeatable();
    }

    /**
     * Gives the new configuration once a change has looked the same in two calls running, so that a file is not taken
     * in the middle of being written. Throws a {@link ConfigException}, once per change, if the file is faulty or
     * differs in a setting that needs a restart.
     */
    public Optional<Config> poll() {
        FileReads before = lastSeen;
        lastSeen = lastRead.again();
        if (lastSeen.sameAs(lastRead) || !lastSeen.sameAs(before)) {
            return Optional.empty();
        }
        lastRead = lastSeen.forAnotherReading();
        ConfigLoader.Reading reading = ConfigLoader.read(path, environment, lastRead);
        List<String> changed = differences(fixedValues, fixedValuesOf(reading.root()));
        if (!changed.isEmpty()) {
            throw new ConfigException(List.of("a restart is needed to change " + String.join(", ", changed)));
        }
        return Optional.of(reading.config());
    }

    private static Map<String, String> fixedValuesOf(Setting root) {
        Map<String, String> values = new HashMap<>();
        root.listValues(values);
        values.keySet().removeIf(ConfigFile::isReloadable);

        return values;
    }

    private static boolean isReloadable(String setting) {
        return RELOADABLE.stream()
                .anyMatch(part ->
                        setting.equals(part) || setting.startsWith(part + ".") || setting.startsWith(part + "["));
    }

    private static List<String> differences(Map<String, String> before, Map<String, String> after) {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(setting -> !Objects.equals(before.get(setting), after.get(setting)))
                .distinct()
                .sorted()
                .toList();
    }
}
