package dev.forebay.config.yaml;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The first mistake and the first warning at each path of a file. A second would only follow from the first. */
final class Findings {
    private record Mistake(String place, int line, String flaw) {}

    private final Map<String, Mistake> mistakes = new LinkedHashMap<>();
    private final Map<String, String> warnings = new LinkedHashMap<>();

    void reject(String path, int line, String flaw) {
        mistakes.putIfAbsent(path, new Mistake(path.isEmpty() ? "the file" : path, line, flaw));
    }

    /** For a path that must not be shown. */
    void forget(String path) {
        mistakes.remove(path);
    }

    void warn(String path, String doubt) {
        warnings.putIfAbsent(path, doubt);
    }

    List<String> warnings() {
        return warnings.entrySet().stream()
                .map(warning -> warning.getKey() + ": " + warning.getValue())
                .toList();
    }

    void throwAnyMistakes() {
        if (!mistakes.isEmpty()) {
            throw new ConfigException(mistakes.values().stream()
                    .sorted(Comparator.comparingInt(Mistake::line))
                    .map(this::describe)
                    .toList());
        }
    }

    /** A warning at the same place is the likely cause of the mistake. */
    private String describe(Mistake mistake) {
        String cause = warnings.get(mistake.place);
        boolean isNews = cause != null && !cause.equals(mistake.flaw);
        return mistake.place + " (line " + mistake.line + "): " + mistake.flaw + (isNews ? ". It " + cause : "");
    }
}
