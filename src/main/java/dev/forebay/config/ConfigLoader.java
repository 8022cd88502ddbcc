package dev.forebay.config;

import dev.forebay.config.yaml.ConfigException;
import dev.forebay.config.yaml.FileReads;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.YamlFile;
import java.nio.file.Path;
import java.util.Map;

/** Turns a YAML file into a {@link Config}, or into a {@link ConfigException} that lists all its mistakes. */
public final class ConfigLoader {
    private ConfigLoader() {}

    record Reading(Config config, Setting root) {}

    public static Config load(Path file, Map<String, String> environment) {
        return read(file, environment, new FileReads()).config();
    }

    static Reading read(Path file, Map<String, String> environment, FileReads files) {
        Setting root = YamlFile.read(file, environment, files);
        Config config = Config.read(root);
        root.finish();
        return new Reading(config, root);
    }
}
