package dev.forebay.jq;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.Deque;
import net.thisptr.jackson.jq.exception.JsonQueryException;

/** Compiles a regular expression with jq's flags. Compiling cannot be stopped, so what it could cost is checked first. */
public final class Patterns {
    private static final int MAX_LENGTH = 2048;
    private static final int MAX_EXPANDED = 10_000;
    private static final int MAX_GROUPS = 64;

    /** A quotation, an escape, a class, a counted repeat with its highest count as the group, or one character. */
    private static final java.util.regex.Pattern TOKEN = java.util.regex.Pattern.compile(
            "(?s)\\\\Q.*?(?:\\\\E|\\z)|\\\\[xpP]\\{[^}]*}|\\\\.|\\[\\^?+]?+(?:\\[:\\^?[a-z]+:]|\\\\.|[^]])*+]"
                    + "|\\{(?:\\d+,)?(\\d+),?}|.");

    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");

    /** RE2/J never ends its search for the other cases of U+1C80 to U+1C88, alone or within a range. */
    private static final Pattern UNFOLDABLE =
            Pattern.compile("[\\x{1C80}-\\x{1C88}]|\\\\x\\{|-\\\\?[^\\x00-\\x{1C7F}]");

    private Patterns() {}

    public static Pattern compile(String source, String flags) throws JsonQueryException {
        if (!flags.chars().allMatch(flag -> "ginpsl".indexOf(flag) >= 0)) {
            throw new JsonQueryException("the flags of a regular expression are g, i, n, p, s and l");
        }
        if (source.length() > MAX_LENGTH || expandedLength(source) > MAX_EXPANDED) {
            throw new JsonQueryException("the regular expression is too large");
        }
        if (UNFOLDABLE.matcher(source).find()
                && (flags.contains("i") || IGNORES_CASE.matcher(source).find())) {
            throw new JsonQueryException(
                    "case cannot be ignored with \\x{...}, U+1C80 to U+1C88, or a range that ends above them");
        }
        try {
            Pattern pattern = Pattern.compile(
                    source,
                    (flags.contains("i") ? Pattern.CASE_INSENSITIVE : 0)
                            | (flags.contains("p") ? Pattern.DOTALL : 0)
                            | (flags.contains("l") ? Pattern.LONGEST_MATCH : 0));
            if (pattern.groupCount() > MAX_GROUPS) {
                throw new JsonQueryException("a regular expression may have at most " + MAX_GROUPS + " groups");
            }
            return pattern;
        } catch (PatternSyntaxException malformed) {
            throw new JsonQueryException("it is not in RE2's syntax: " + malformed.getDescription() + " in `"
                    + malformed.getPattern() + "`");
        }
    }

    /** RE2/J writes counted repeats out, so nested ones multiply. */
    private static double expandedLength(String source) {
        Deque<Double> groupStarts = new ArrayDeque<>();
        double length = 0;
        double last = 0;
        for (var token = TOKEN.matcher(source); token.find() && length <= MAX_EXPANDED; ) {
            String text = token.group();
            if (token.group(1) != null) {
                double copies = Math.max(1, Double.parseDouble(token.group(1)));
                length += last * (copies - 1);
                last *= copies;
            } else if (text.equals("(")) {
                groupStarts.push(length++);
            } else if (text.equals(")") && !groupStarts.isEmpty()) {
                // A group of flags alone, as (?i), leaves a repeat to apply to what stood before it.
                last = Math.max(last, ++length - groupStarts.pop());
            } else if (text.startsWith("\\Q")) {
                length += text.length();
                last = Math.max(last, 1);
            } else {
                length++;
                last = "*+?imsU-".contains(text) ? Math.max(last, 1) : 1;
            }
        }
        return length;
    }
}
