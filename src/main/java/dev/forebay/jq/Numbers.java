package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;

/** Where Java's numbers do not behave as jq's. */
final class Numbers {
    private static final int MAX_SCALE = 10_000;
    private static final Pattern DECIMAL = Pattern.compile("\\s*+[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?\\s*+");

    private Numbers() {}

    /** For a value about to be used as an integer. Java 17 would write out each digit of 1e99999999, for minutes. */
    static JsonNode truncatable(JsonNode value) throws JsonQueryException {
        if (value.isBigDecimal() && Math.abs((long) value.decimalValue().scale()) > MAX_SCALE) {
            throw new JsonQueryException("a number with so large an exponent cannot be used as an integer");
        }
        return value;
    }

    /** A whole number, as floor gives, is an integer and prints without ".0". */
    static JsonNode plain(JsonNode value) {
        return value.isDouble() ? JsonNodeUtils.asNumericNode(value.doubleValue()) : value;
    }

    /** jq's {@code tonumber}. The library's takes Java's syntax, in which "12f" is a number. */
    static JsonNode parse(JsonNode value) throws JsonQueryException {
        if (value.isNumber()) {
            return value;
        }
        if (!value.isTextual() || !DECIMAL.matcher(value.textValue()).matches()) {
            throw new JsonQueryException("%s cannot be parsed as a number", value);
        }
        return JsonNodeUtils.asNumericNode(Double.parseDouble(value.textValue()));
    }
}
