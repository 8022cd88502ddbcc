package dev.forebay.config.yaml;

/** Patterns in which {@code *} stands for any text, and everything else for itself. */
public final class Glob {
    private Glob() {}

    /** Whether some text matches both. */
    public static boolean overlap(String one, String other) {
        if (one.indexOf('*') < 0 || other.indexOf('*') < 0) {
            return matches(one, other) || matches(other, one);
        }
        String start = one.substring(0, one.indexOf('*'));
        String end = one.substring(one.lastIndexOf('*') + 1);
        return (other.startsWith(start) || start.startsWith(other.substring(0, other.indexOf('*'))))
                && (other.endsWith(end) || end.endsWith(other.substring(other.lastIndexOf('*') + 1)));
    }

    public static boolean matches(String pattern, String text) {
        if (pattern.indexOf('*') < 0) {
            return pattern.equals(text);
        }
        String[] parts = pattern.split("\\*", -1);
        if (!text.startsWith(parts[0])) {
            return false;
        }
        int from = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            int found = text.indexOf(parts[i], from);
            if (found < 0) {
                return false;
            }
            from = found + parts[i].length();
        }
        String last = parts[parts.length - 1];
        return text.length() - last.length() >= from && text.endsWith(last);
    }
}
