package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;

/**
 * Checks the operands for which one use of an operator could pass a limit.
 *
 * @param assigning whether results pile up in a document, as with {@code .[] += x}
 */
record GuardedOperator(BinaryOperator operator, boolean assigning) implements BinaryOperator {
    @Override
    public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right) throws JsonQueryException {
        JsonNode result = switch (image()) {
            case "+" -> add(mapper, left, right);
            case "-" -> operator.apply(mapper, TimedArray.of(left), TimedArray.of(right));
            case "%" -> operator.apply(mapper, Numbers.truncatable(left), Numbers.truncatable(right));
            case "*" -> {
                reserveRepeats(left, right);
                reserveRepeats(right, left);
                yield operator.apply(mapper, left, right);
            }
            case "/" -> {
                Searches.beforeSplit(left, right);
                yield operator.apply(mapper, left, right);
            }
            default -> operator.apply(mapper, left, right);
        };
        if (assigning) {
            Budget budget = Budget.current();
            budget.frame().keep(budget.frame().costOfResult(result));
            budget.reserve(0);
        }
        return result;
    }

    @Override
    public String image() {
        return operator.image();
    }

    /** Measuring each sum afresh would make a loop that appends many times slower. */
    private JsonNode add(ObjectMapper mapper, JsonNode left, JsonNode right) throws JsonQueryException {
        JsonNode sum = operator.apply(mapper, left, right);
        if ((left.isArray() && right.isArray()) || (left.isTextual() && right.isTextual())) {
            Sizes sizes = Budget.current().sizes;
            Size both = sizes.of(left).plus(sizes.of(right));
            long spared = Sizes.shallow(left) + Sizes.shallow(right) - Sizes.shallow(sum);
            sizes.remember(sum, new Size(both.json() - 2, both.heap() - spared, both.depth()));
        }
        return sum;
    }

    private static void reserveRepeats(JsonNode text, JsonNode times) {
        if (text.isTextual() && times.isNumber() && times.asDouble() >= 2) {
            // The library loops even for an empty string, and copies the result once.
            Budget.current()
                    .reserve(2 * Sizes.PER_CHAR * Math.max(1, text.textValue().length()) * times.asDouble());
        }
    }
}
