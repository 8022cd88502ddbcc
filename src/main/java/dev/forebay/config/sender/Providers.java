package dev.forebay.config.sender;

import dev.forebay.config.yaml.Setting;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The providers that a file's sources can name: its own, the presets, and the generic ones. */
public record Providers(Map<String, Provider> own) {
    public static final List<String> GENERIC = List.of("hmac", "token", "basic", "none");

    /** A file's own provider hides a preset of its name, so that no later release can take the name from it. */
    public static Providers read(Setting at) {
        Map<String, Provider> own = new LinkedHashMap<>();
        at.entries().forEach((name, document) -> {
            if (own.put(name.toLowerCase(Locale.ROOT), Provider.read(document)) != null
                    || GENERIC.contains(name.toLowerCase(Locale.ROOT))) {
                document.reject("is the name of another provider");
            }
        });
        return new Providers(Collections.unmodifiableMap(own));
    }

    /** A generic provider takes its scheme from the source. */
    public Provider of(Setting source) {
        Setting at = source.get("provider");
        at.require();
        List<String> names = Stream.of(own.keySet(), Presets.NAMES, GENERIC)
                .flatMap(Collection::stream)
                .distinct()
                .toList();
        String name = Objects.requireNonNullElse(choose(at, names), "hmac");
        return switch (name) {
            case "hmac" -> Provider.generic(List.of(Schemes.signature(source, true)));
            case "token" -> Provider.generic(List.of(Schemes.token(source, true)));
            case "basic" -> Provider.generic(List.of(Schemes.BASIC));
            case "none" -> Provider.generic(List.of());
            default -> Objects.requireNonNullElseGet(own.get(name), () -> Presets.of(name));
        };
    }

    /** The names that look like this one. */
    public static List<String> alike(String name, List<String> names) {
        String letters = lettersOf(name);
        return letters.length() < 3
                ? List.of()
                : names.stream()
                        .filter(any -> lettersOf(any).contains(letters) || letters.contains(lettersOf(any)))
                        .toList();
    }

    /** Null if the setting has none of the names. */
    static @Nullable String choose(Setting at, List<String> names) {
        String name = at.text("").toLowerCase(Locale.ROOT);
        if (names.contains(name)) {
            return name;
        }
        List<String> alike = alike(name, names);
        at.reject((alike.isEmpty() ? "" : "may mean " + String.join(" or ", alike) + "; it ") + "must be one of "
                + String.join(", ", names));
        return null;
    }

    private static String lettersOf(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }
}
