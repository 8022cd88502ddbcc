package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeComparator;

/** Searches, whose time can be the product of two sizes. */
final class Searches {
    /** The library makes a Pattern of a separator, in time that grows with the square of its length. */
    private static final int MAX_SEPARATOR = 4096;

    /** Java's search cannot be stopped, so it looks for no more than this much of a text. */
    private static final int PREFIX = 16;

    private Searches() {}

    static JsonNode beforeSplit(JsonNode text, JsonNode separator) throws JsonQueryException {
        if (text.isTextual() && separator.isTextual() && separator.textValue().length() > MAX_SEPARATOR) {
            throw new JsonQueryException("a separator may have at most " + MAX_SEPARATOR + " characters");
        }
        return beforeFindingAll(text, separator, Sizes.PER_STRING + 2 * Sizes.PER_ELEMENT);
    }

    /** Searches a string within the time limit, after which the library can do the same in about that time. */
    static JsonNode beforeFindingAll(JsonNode text, JsonNode part, int bytesPerFind) {
        if (text.isTextual() && part.isTextual()) {
            double finds = 0;
            for (int at = find(text, part, 0); at >= 0; at = find(text, part, at + 1)) {
                finds++;
            }
            Budget.current().reserve(finds * bytesPerFind);
        }
        return part;
    }

    /** jq's {@code contains}. */
    static boolean contains(JsonNode whole, JsonNode part) {
        Budget.current().step();
        if (whole.isTextual() && part.isTextual()) {
            return find(whole, part, 0) >= 0;
        }
        if (whole.isArray() && part.isArray()) {
            return part.valueStream().allMatch(wanted -> whole.valueStream().anyMatch(item -> contains(item, wanted)));
        }
        if (whole.isObject() && part.isObject()) {
            return part.propertyStream()
                    .allMatch(field ->
                            whole.has(field.getKey()) && contains(whole.get(field.getKey()), field.getValue()));
        }
        return JsonNodeComparator.getInstance().compare(whole, part) == 0;
    }

    private static int find(JsonNode whole, JsonNode part, int from) {
        String text = whole.textValue();
        String prefix =
                part.textValue().substring(0, Math.min(PREFIX, part.textValue().length()));
        int at = from - 1;
        do {
            Budget.current().step();
            at = at < text.length() ? text.indexOf(prefix, at + 1) : -1;
        } while (at >= 0 && !text.startsWith(part.textValue(), at));
        return at;
    }
}
