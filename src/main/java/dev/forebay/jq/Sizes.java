package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ContainerNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Measures values for one run. jq never changes a value, so the sizes of large ones are remembered. */
final class Sizes {
    static final int PER_CHAR = 2;
    static final int PER_ELEMENT = 8;
    static final int PER_NUMBER = 24;
    static final int PER_FIELD = 48;
    static final int PER_STRING = 56;
    static final int PER_ARRAY = 64;
    static final int PER_OBJECT = 160;
    private static final int LARGE = 512;
    private static final Size KEYWORD = new Size("false".length(), 0, 0);
    private static final Size DOUBLE = new Size("-1.2345678901234567E-308".length(), PER_NUMBER, 0);

    /** The length of a value's JSON in ASCII, and its bytes in memory. Both count a shared part each time it occurs. */
    record Size(long json, long heap, int depth) {}

    private record Known(WeakReference<JsonNode> value, Size size) {}

    private final Map<Integer, Known> byIdentity = new HashMap<>();
    private final Budget budget;

    Sizes(Budget budget) {
        this.budget = budget;
    }

    /** Tells the budget of every part that it does not remember, as that may be new. */
    Size of(JsonNode value) {
        boolean container = value instanceof ContainerNode;
        boolean mayBeLarge =
                container || (value instanceof TextNode text && text.textValue().length() > LARGE);
        Known known = mayBeLarge && !byIdentity.isEmpty() ? byIdentity.get(System.identityHashCode(value)) : null;
        if (known != null && known.value().refersTo(value)) {
            return known.size();
        }
        Size size = shallow(value);
        budget.made(size.heap());
        if (container) {
            budget.step();
            long json = size.json();
            long heap = size.heap();
            int depth = 0;
            for (JsonNode member : value) {
                size = of(member);
                json += size.json();
                heap += size.heap();
                depth = Math.max(depth, size.depth());
            }
            size = new Size(json, heap, depth + 1);
        }
        return mayBeLarge ? remember(value, size) : size;
    }

    /** Measuring each sum of two arrays or strings afresh would make a loop that appends many times slower. */
    void joined(JsonNode left, JsonNode right, JsonNode sum) {
        Size first = of(left);
        Size second = of(right);
        long heap = first.heap() + second.heap() - (sum.isArray() ? PER_ARRAY : PER_STRING);
        budget.made(sum.isArray() ? shallow(sum).heap() : heap);
        remember(sum, new Size(first.json() + second.json() - 2, heap, Math.max(first.depth(), second.depth())));
    }

    private Size remember(JsonNode value, Size size) {
        if (size.heap() > LARGE) {
            byIdentity.put(System.identityHashCode(value), new Known(new WeakReference<>(value), size));
        }
        return size;
    }

    void forgetCollected() {
        byIdentity.values().removeIf(known -> known.value().refersTo(null));
    }

    /** The bytes of those parts of a value that are not yet among the seen ones, to which they are added. */
    long unseenBytes(JsonNode value, Set<JsonNode> seen) {
        budget.step();
        if ((value.isContainerNode() || value.isTextual()) && !seen.add(value)) {
            return 0;
        }
        long bytes = shallow(value).heap();
        for (JsonNode member : value) {
            bytes += unseenBytes(member, seen);
        }
        return bytes;
    }

    /** The size of a value without its members. */
    private static Size shallow(JsonNode value) {
        if (value instanceof TextNode text) {
            return new Size(
                    quoted(text.textValue()),
                    PER_STRING + (long) PER_CHAR * text.textValue().length(),
                    0);
        }
        if (!(value instanceof ContainerNode)) {
            return value.isNumber() ? ofNumber(value) : KEYWORD;
        }
        long json = 2L + value.size();
        long heap = value.isArray() ? PER_ARRAY + (long) PER_ELEMENT * value.size() : PER_OBJECT;
        for (Map.Entry<String, JsonNode> field : value.properties()) {
            json += quoted(field.getKey()) + 1;
            heap += PER_FIELD + (long) PER_CHAR * field.getKey().length();
        }
        return new Size(json, heap, 1);
    }

    private static Size ofNumber(JsonNode number) {
        if (number.isInt() || number.isLong()) {
            long value = number.longValue();
            int bits = Long.SIZE - Long.numberOfLeadingZeros(Math.abs(value));
            return new Size(bits / 3 + (value < 0 ? 2 : 1), PER_NUMBER, 0);
        }
        if (!number.isBigDecimal() && !number.isBigInteger()) {
            return DOUBLE;
        }
        long digits = number.decimalValue().precision();
        return new Size(digits + "-.E+1234567890".length(), 3L * PER_NUMBER + digits, 0);
    }

    private static long quoted(String text) {
        long length = text.length() + 2L;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            length += c < ' ' || c > '~' ? 5 : (c == '"' || c == '\\' ? 1 : 0);
        }
        return length;
    }
}
