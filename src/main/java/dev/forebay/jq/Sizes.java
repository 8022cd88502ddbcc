package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.ref.WeakReference;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Measures values for one run. jq never changes a value, so sizes are remembered, in a table that holds none alive. */
final class Sizes {
    static final int PER_CHAR = 2;
    static final int PER_ELEMENT = 8;
    static final int PER_NUMBER = 24;
    static final int PER_FIELD = 48;
    static final int PER_STRING = 56;
    static final int PER_ARRAY = 64;
    static final int PER_OBJECT = 160;

    private static final Size KEYWORD = new Size(5, 0, 0);
    private static final Size DOUBLE = new Size(24, PER_NUMBER, 0);
    private static final int WORTH_REMEMBERING = 512;
    private static final int MAX_REMEMBERED = 1 << 15;

    private final Clock clock;
    private @Nullable Known[] known = new Known[8];
    private int stored;

    Sizes(Clock clock) {
        this.clock = clock;
    }

    Size of(JsonNode value) {
        if (value.isNumber()) {
            return ofNumber(value);
        }
        if (!value.isContainerNode() && !value.isTextual()) {
            return KEYWORD;
        }
        if (value.isTextual() && shallow(value) < WORTH_REMEMBERING) {
            return measure(value);
        }
        Known entry = known[slot(value)];
        if (entry != null && entry.refersTo(value)) {
            return entry.size;
        }
        Size size = measure(value);
        remember(value, size);
        return size;
    }

    void remember(JsonNode value, Size size) {
        if (size.heap() < WORTH_REMEMBERING) {
            return;
        }
        if (known.length < MAX_REMEMBERED && ++stored > known.length / 4) {
            known = new Known[known.length * 8];
        }
        known[slot(value)] = new Known(value, size);
    }

    /** The bytes of a string, or of an array or object without its members. */
    static long shallow(JsonNode value) {
        if (value.isTextual()) {
            return PER_STRING + (long) PER_CHAR * value.textValue().length();
        }
        return value.isArray()
                ? PER_ARRAY + (long) PER_ELEMENT * value.size()
                : PER_OBJECT + (long) PER_FIELD * value.size();
    }

    private int slot(JsonNode value) {
        return System.identityHashCode(value) & (known.length - 1);
    }

    private Size measure(JsonNode value) {
        long heap = shallow(value);
        if (value.isTextual()) {
            return new Size(quotedLength(value.textValue()), heap, 0);
        }
        clock.step();
        long json = 2;
        int depth = 0;
        for (Map.Entry<String, JsonNode> field : value.properties()) {
            json += quotedLength(field.getKey()) + 1;
            heap += (long) PER_CHAR * field.getKey().length();
        }
        for (JsonNode member : value) {
            Size size = of(member);
            json += size.json() + 1;
            heap += size.heap();
            depth = Math.max(depth, size.depth());
        }
        return new Size(json, heap, depth + 1);
    }

    private static Size ofNumber(JsonNode number) {
        if (number.isBigDecimal() || number.isBigInteger()) {
            int digits = number.isBigDecimal()
                    ? number.decimalValue().precision()
                    : number.bigIntegerValue().bitLength() / 3;
            return new Size(digits + 14L, 3L * PER_NUMBER + digits, 0);
        }
        if (!number.isIntegralNumber()) {
            return DOUBLE;
        }
        long value = number.longValue();
        int bits = Long.SIZE - Long.numberOfLeadingZeros(Math.abs(value));
        return new Size(bits / 3 + (value < 0 ? 2 : 1), PER_NUMBER, 0);
    }

    private long quotedLength(String text) {
        if (text.length() > WORTH_REMEMBERING) {
            clock.check();
        }
        long length = text.length() + 2L;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~') {
                length += 5;
            } else if (c == '"' || c == '\\') {
                length++;
            }
        }
        return length;
    }

    private static final class Known extends WeakReference<JsonNode> {
        private final Size size;

        Known(JsonNode value, Size size) {
            super(value);
            this.size = size;
        }
    }
}
