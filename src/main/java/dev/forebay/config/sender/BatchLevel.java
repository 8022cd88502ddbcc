package dev.forebay.config.sender;

import dev.forebay.config.yaml.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An array of a batch. Each of its items is an event, unless the arrays within it have some.
 *
 * @param path to the array, from the body or from an item of the level above
 * @param inner from an item to its event
 */
public record BatchLevel(
        List<String> path,
        List<String> inner,
        Shape shape,
        @Nullable Companion companion,
        List<BatchLevel> below) {
    /**
     * A second array beside this one, of which an event keeps only the item that belongs to it.
     *
     * @param key in an item of that array
     * @param reference to it, in the event
     */
    public record Companion(String list, List<String> key, List<String> reference) {}

    /** Its path has the steps between its arrays. */
    private record Entry(
            List<List<String>> path, Shape shape, @Nullable Companion companion) {}

    /** Takes paths such as {@code .entry[].messaging[]}, each alone or in a mapping with its events' shape. */
    static List<BatchLevel> readAll(Setting at, Shape base) {
        List<Entry> entries = new ArrayList<>();
        for (Setting item : at.isOff() ? List.<Setting>of() : at.items()) {
            Setting path = item.isMapping() ? item.get("path") : item;
            Shape shape = item.isMapping() ? Shape.read(Condition.readAll(item.get("when")), item::get, base) : base;
            Companion companion = item.isMapping() ? companion(item.get("keep")) : null;
            String[] stretches =
                    path.requiredText().replaceFirst("^\\.\\[", "[").split("\\[]", -1);
            if (stretches.length < 2) {
                path.reject("must be the path of an array and then [], such as .events[], or .[] for the body itself");
            } else {
                entries.add(new Entry(
                        Stream.of(stretches)
                                .map(steps -> steps.isEmpty() ? List.<String>of() : steps(path, steps))
                                .toList(),
                        shape,
                        companion));
            }
        }
        return levelsOf(entries, 0);
    }

    /** Its own, and those below it. */
    Stream<Shape> shapes() {
        return Stream.concat(Stream.of(shape), below.stream().flatMap(BatchLevel::shapes));
    }

    private static List<BatchLevel> levelsOf(List<Entry> entries, int depth) {
        Map<List<String>, List<Entry>> byArray = entries.stream()
                .collect(
                        Collectors.groupingBy(entry -> entry.path.get(depth), LinkedHashMap::new, Collectors.toList()));
        List<BatchLevel> levels = new ArrayList<>();
        byArray.forEach((path, through) -> {
            List<BatchLevel> below = levelsOf(
                    through.stream()
                            .filter(entry -> entry.path.size() > depth + 2)
                            .toList(),
                    depth + 1);
            levels.add(through.stream()
                    .filter(entry -> entry.path.size() == depth + 2)
                    .findFirst()
                    .map(own -> new BatchLevel(path, own.path.get(depth + 1), own.shape, own.companion, below))
                    .orElse(new BatchLevel(path, List.of(), Shape.NONE, null, below)));
        });
        return List.copyOf(levels);
    }

    private static @Nullable Companion companion(Setting at) {
        return at.isPresent()
                ? new Companion(
                        at.get("list").requiredText(),
                        steps(at.get("whose"), at.get("whose").requiredText()),
                        steps(at.get("is"), at.get("is").requiredText()))
                : null;
    }

    private static List<String> steps(Setting at, String path) {
        try {
            return Template.path(path);
        } catch (IllegalArgumentException faulty) {
            at.reject(String.valueOf(faulty.getMessage()));
            return List.of();
        }
    }
}
