package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeComparator;

/** Searches, whose time can be the product of two sizes. */
final class Searches {
    /** The library makes a Pattern of a separator, in time that grows with the square of its length. */
    private static final int MAX_SEPARATOR = 4096;

    /** So many comparisons of characters take about a millisecond at worst. */
    private static final long BRIEF = 1 << 22;

    private Searches() {}

    static JsonNode beforeSplit(JsonNode text, JsonNode separator) throws JsonQueryException {
        if (text.isTextual() && separator.isTextual() && separator.textValue().length() > MAX_SEPARATOR) {
            throw new JsonQueryException("a separator may have at most " + MAX_SEPARATOR + " characters");
        }
        return beforeFindingAll(text, separator, Sizes.PER_STRING + 2 * Sizes.PER_ELEMENT);
    }

    /** Searches a string under the clock, after which the library can do the same in about that time. */
    static JsonNode beforeFindingAll(JsonNode text, JsonNode part, int bytesPerFind) {
        if (text.isTextual() && part.isTextual()) {
            String whole = text.textValue();
            long finds = 0;
            for (int at = find(whole, part.textValue(), 0); at >= 0; at = find(whole, part.textValue(), at + 1)) {
                finds++;
            }
            Budget.current().reserve((double) finds * bytesPerFind);
        }
        return part;
    }

    /** jq's {@code contains}. */
    static boolean contains(JsonNode whole, JsonNode part, Clock clock) {
        clock.step();
        if (whole.isTextual() && part.isTextual()) {
            return find(whole.textValue(), part.textValue(), 0) >= 0;
        }
        if (whole.isArray() && part.isArray()) {
            return part.valueStream()
                    .allMatch(wanted -> whole.valueStream().anyMatch(element -> contains(element, wanted, clock)));
        }
        if (whole.isObject() && part.isObject()) {
            for (Map.Entry<String, JsonNode> wanted : part.properties()) {
                if (!whole.has(wanted.getKey()) || !contains(whole.get(wanted.getKey()), wanted.getValue(), clock)) {
                    return false;
                }
            }
            return true;
        }
        return JsonNodeComparator.getInstance().compare(whole, part) == 0;
    }

    private static int find(String text, String part, int from) {
        Clock clock = Budget.current().clock;
        clock.step();
        if (from > text.length()) {
            return -1;
        }
        if ((long) (text.length() - from) * part.length() <= BRIEF) {
            return text.indexOf(part, from);
        }
        for (int at = text.indexOf(part.charAt(0), from); at >= 0; at = text.indexOf(part.charAt(0), at + 1)) {
            if (text.startsWith(part, at)) {
                return at;
            }
            clock.step();
        }
        return -1;
    }
}
