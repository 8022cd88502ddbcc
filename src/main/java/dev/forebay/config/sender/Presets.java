package dev.forebay.config.sender;

import dev.forebay.base.Resources;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.FileReads;
import dev.forebay.config.yaml.Placeholders;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.YamlFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The providers that ship with Forebay. Each is a YAML document, which is read only once something needs it. */
public final class Presets {
    public static final List<String> NAMES = Texts.words(Resources.text(Presets.class, "presets/index.txt"));

    private static final Map<String, Provider> READ = new ConcurrentHashMap<>();

    private Presets() {}

    public static String textOf(String name) {
        return Resources.text(Presets.class, "presets/" + name + ".yaml");
    }

    public static Provider of(String name) {
        return READ.computeIfAbsent(name, first -> {
            Setting document = documentOf(name);
            Provider preset = Provider.read(document);
            document.finish();
            return preset;
        });
    }

    /** Those of all senders, for a request whose sender is unknown. */
    public static List<String> secretFields() {
        return NAMES.stream()
                .filter(name -> textOf(name).contains("\nredact:"))
                .flatMap(name -> of(name).redact().stream())
                .toList();
    }

    /** Finds a provider's settings: its own, or else those of the preset that it extends. */
    static Function<String, Setting> settingsOf(Setting document) {
        String parent = document.get("extends").isPresent() ? Providers.choose(document.get("extends"), NAMES) : null;
        if (parent == null) {
            return document::get;
        }
        Function<String, Setting> inherited = settingsOf(documentOf(parent));
        return key -> document.get(key).isPresent() || !inherited.apply(key).isPresent()
                ? document.get(key)
                : inherited.apply(key);
    }

    private static Setting documentOf(String name) {
        return YamlFile.parse(textOf(name), new Placeholders(Map.of(), Path.of(name), new FileReads()));
    }
}
