package dev.forebay.config.yaml;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Collects the first mistake at each path; a second one there would only follow from the first. */
public final class ConfigErrors {
    private record Mistake(int line, String text) {}

    private final Map<String, Mistake> byPath = new LinkedHashMap<>();

    void add(String path, int line, String flaw) {
        String place = path.isEmpty() ? "the file" : path;
        byPath.putIfAbsent(path, new Mistake(line, place + " (line " + line + "): " + flaw));
    }

    public void throwIfAny() {
        if (!byPath.isEmpty()) {
            throw new ConfigException(byPath.values().stream()
                    .sorted(Comparator.comparingInt(Mistake::line))
                    .map(Mistake::text)
                    .toList());
        }
    }
}
