package dev.forebay.config;

import dev.forebay.config.yaml.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringTokenizer;
import java.util.regex.Pattern;

/**
 * Names fields of a request by the end of their path, which starts with {@code body}, {@code headers} or {@code query}.
 * Arrays and letter case play no part.
 *
 * @param isWhole whether the names are the whole path
 */
public record FieldPath(List<String> names, boolean isWhole) {
    public static final String BODY = "body";
    /** Stands for any one name, or for an array's index. */
    private static final String ANY = "*";

    private static final String SEPARATORS = ".[]\"'";
    private static final Pattern INDEX = Pattern.compile("[0-9]+");

    /** A leading dot means the top of the body, as in jq. */
    public static FieldPath of(String text) {
        String path = text.startsWith("$.") ? text.substring(1) : text;
        boolean isWhole = path.startsWith(".") && !path.startsWith("..");
        List<String> names = new ArrayList<>(isWhole ? List.of(BODY) : List.of());
        namesIn(path).forEach(name -> names.add(INDEX.matcher(name).matches() ? ANY : name));
        while (!names.isEmpty() && names.get(names.size() - 1).equals(ANY)) {
            names.remove(names.size() - 1);
        }
        return new FieldPath(List.copyOf(names), isWhole);
    }

    static FieldPath read(Setting at) {
        String text = at.requiredText();
        FieldPath path = of(text);
        boolean hasPattern = path.names.stream().anyMatch(name -> name.contains(ANY) && !name.equals(ANY));
        if (path.names.size() <= (path.isWhole ? 1 : 0) || hasPattern || text.matches("(?s).*[,|/].*")) {
            at.reject(
                    "must be one field's name or path, such as email or customer.email; write several as [email, phone]");
        }
        return path;
    }

    /** A form writes a path as one name, such as {@code customer[email]}. */
    public static List<String> namesIn(String key) {
        List<String> names = new ArrayList<>(1);
        new StringTokenizer(key.toLowerCase(Locale.ROOT), SEPARATORS)
                .asIterator()
                .forEachRemaining(name -> names.add((String) name));
        return names;
    }

    public String lastName() {
        return names.get(names.size() - 1);
    }

    public boolean matches(List<String> path) {
        return matches(names.size() - 1, path, path.size() - 1);
    }

    private boolean matches(int name, List<String> path, int at) {
        if (name < 0) {
            return at < 0 || !isWhole;
        }
        if (at < 0) {
            return false;
        }
        if (names.get(name).equals(ANY)) {
            return matches(name - 1, path, at) || matches(name - 1, path, at - 1);
        }
        return names.get(name).equals(path.get(at))
                ? matches(name - 1, path, at - 1)
                : name < names.size() - 1 && INDEX.matcher(path.get(at)).matches() && matches(name, path, at - 1);
    }
}
