package dev.forebay.jq;

import static dev.forebay.jq.Guards.framed;
import static dev.forebay.jq.Guards.inspected;
import static dev.forebay.jq.Guards.making;
import static dev.forebay.jq.Guards.timedArray;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.forebay.base.Json;
import dev.forebay.jq.Budget.Frame;
import java.util.function.LongConsumer;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.operators.AlternativeOperator;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;
import net.thisptr.jackson.jq.internal.operators.DivideOperator;
import net.thisptr.jackson.jq.internal.operators.MinusOperator;
import net.thisptr.jackson.jq.internal.operators.ModuloOperator;
import net.thisptr.jackson.jq.internal.operators.MultiplyOperator;
import net.thisptr.jackson.jq.internal.operators.PlusOperator;
import net.thisptr.jackson.jq.internal.tree.binaryop.BinaryOperatorExpression.Operator;
import net.thisptr.jackson.jq.internal.tree.binaryop.SimpleBinaryOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.ComplexAssignment;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketFieldAccess;
import net.thisptr.jackson.jq.path.Path;

/** The library's operators, with a check before each use that could pass a limit all by itself. */
final class Operators {
    private static final int MAX_SCALE = 10_000;

    private Operators() {}

    static Expression binary(Operator operator, Expression left, Expression right) {
        return switch (operator) {
            case AND, OR, DEFAULT -> operator.buildTree(left, right, Parser.VERSION);
            case PLUS, MINUS, TIMES, DIVIDE, MODULO ->
                making(new SimpleBinaryOperatorExpression(left, right, new Arithmetic(operator.image)) {});
            case ASSIGN -> making(framed(frame -> operator.buildTree(assigned(left, frame), right, Parser.VERSION)));
            case UDPATE ->
                making(framed(frame ->
                        operator.buildTree(assigned(left, frame), inspected(right, frame::keep), Parser.VERSION)));
            case PLUS_EQUAL, MINUS_EQUAL, TIMES_EQUAL, DIVIDE_EQUAL, MODULO_EQUAL, DEFAULT_EQUAL -> {
                Arithmetic arithmetic = new Arithmetic(operator.image.replace("=", ""));
                yield making(framed(frame -> new ComplexAssignment(assigned(left, frame), right, arithmetic)));
            }
            default -> making(operator.buildTree(left, right, Parser.VERSION));
        };
    }

    /** {@code target[index]}. An array as the index searches the target, and makes an array of the places. */
    static Expression index(Expression target, Expression index, boolean optional) {
        return (scope, in, path, output, needsPath) -> index.apply(scope, in, key -> {
            Expression constant = Guards.constant(truncatable(key));
            Expression access = key.isArray()
                    ? making(new BracketFieldAccess(inspected(target, Guards::timedArray), constant, optional))
                    : new BracketFieldAccess(target, constant, optional);
            access.apply(scope, in, path, output, needsPath);
        });
    }

    /** For a value about to be used as an integer. Java 17 would write out each digit of 1e99999999, for minutes. */
    static JsonNode truncatable(JsonNode value) throws JsonQueryException {
        if (value.isBigDecimal() && Math.abs((long) value.decimalValue().scale()) > MAX_SCALE) {
            throw new JsonQueryException("a number with so large an exponent cannot be used as an integer");
        }
        return value;
    }

    /** Tells how many bytes a write to a path would copy on its way, and gives those by which it would pad arrays. */
    static long checkPath(JsonNode document, JsonNode steps, LongConsumer copying) throws JsonQueryException {
        Budget budget = Budget.current();
        budget.checkTime();
        if (steps.size() > Json.MAX_DEPTH) {
            throw JqFailure.tooDeep();
        }
        long padding = 0;
        long copied = 0;
        int slices = 0;
        JsonNode at = document;
        for (JsonNode step : steps) {
            copied += (long) at.size() * (at.isObject() ? Sizes.PER_FIELD : Sizes.PER_ELEMENT);
            if (step.isArray()) {
                throw new JsonQueryException("an array cannot be a step of a path");
            } else if (step.isNumber()) {
                int index = truncatable(step).asInt();
                padding += Sizes.PER_ELEMENT * Math.max(0, (long) index - at.size());
                at = at.path(index < 0 ? index + at.size() : index);
            } else if (step.isTextual()) {
                at = at.path(step.textValue());
            } else {
                slices++;
                at = MissingNode.getInstance();
            }
        }
        copying.accept(slices > 1 ? slices * budget.sizes.of(document).heap() : copied);
        return padding;
    }

    /** The left side of an assignment, whose paths may all be collected before the first is written to. */
    private static Expression assigned(Expression target, Frame frame) {
        return (scope, in, path, output, needsPath) -> target.apply(
                scope, in, path, (value, at) -> output.emit(value, at == null ? null : Written.of(at, frame)), true);
    }

    /** A path whose copies, padding and new value are counted as they pile up in the document. */
    private record Written(Path path, JsonNode steps, Frame frame) implements Path {
        static Path of(Path path, Frame frame) throws JsonQueryException {
            ArrayNode steps = Json.MAPPER.createArrayNode();
            path.toJsonNode(steps);
            return new Written(path, frame.keep(Budget.current().bounded(steps)), frame);
        }

        @Override
        public JsonNode mutate(JsonNode in, Mutation mutation, boolean makeParent) throws JsonQueryException {
            Budget budget = Budget.current();
            try (Frame copies = budget.enter()) {
                frame.charge(checkPath(in, steps, copies::charge));
                budget.made(copies.charged);
                return frame.track(path.mutate(in, old -> frame.keep(budget.bounded(mutation.apply(old))), makeParent));
            }
        }

        @Override
        public void get(JsonNode in, Path inPath, PathOutput output, boolean permissive) throws JsonQueryException {
            path.get(in, inPath, output, permissive);
        }

        @Override
        public void toJsonNode(ArrayNode out) throws JsonQueryException {
            path.toJsonNode(out);
        }
    }

    private record Arithmetic(String image) implements BinaryOperator {
        @Override
        public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right) throws JsonQueryException {
            return switch (image) {
                case "+" -> {
                    JsonNode sum = new PlusOperator().apply(mapper, left, right);
                    if (left.getNodeType() == right.getNodeType() && (sum.isArray() || sum.isTextual())) {
                        Budget.current().sizes.joined(left, right, sum);
                    }
                    yield sum;
                }
                case "-" -> new MinusOperator().apply(mapper, timedArray(left), timedArray(right));
                case "*" -> new MultiplyOperator().apply(mapper, repeatable(left, right), repeatable(right, left));
                case "/" -> new DivideOperator().apply(mapper, left, Searches.beforeSplit(left, right));
                case "%" -> new ModuloOperator().apply(mapper, truncatable(left), truncatable(right));
                default -> new AlternativeOperator().apply(mapper, left, right);
            };
        }

        private static JsonNode repeatable(JsonNode text, JsonNode times) {
            if (text.isTextual() && times.isNumber() && times.asDouble() >= 2) {
                // The library loops even for an empty string, and copies the result once.
                int length = Math.max(1, text.textValue().length());
                Budget.current().reserve(2.0 * Sizes.PER_CHAR * length * times.asDouble());
            }
            return text;
        }
    }
}
