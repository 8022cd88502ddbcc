package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.forebay.base.Json;
import java.util.Objects;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketFieldAccess;
import net.thisptr.jackson.jq.path.Path;

/** Guards indexing and paths, where one step can pad an array to any length, copy it, or search it. */
final class Paths {
    private Paths() {}

    /** The left side of an assignment, whose paths are all kept and then written to. */
    static Expression assigned(Expression target) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            Budget.Frame frame = budget.frame();
            target.apply(
                    scope,
                    in,
                    path,
                    (value, at) -> {
                        Path checked = null;
                        if (at != null) {
                            JsonNode steps = steps(at);
                            frame.keep(budget.sizes.of(steps).heap());
                            checked = new Checked(at, steps);
                        }
                        budget.reserve(0);
                        output.emit(value, checked);
                    },
                    needsPath);
        };
    }

    /** Guards {@code a[b]}. With an array as b it searches a, and makes an array of the places. */
    static Expression indexing(Expression node) {
        Expression target = (Expression) Objects.requireNonNull(Tree.get(node, "target"));
        Expression index = (Expression) Objects.requireNonNull(Tree.get(node, "startExpr"));
        boolean optional = Boolean.TRUE.equals(Tree.get(node, "permissive"));
        Expression timedTarget = Guards.inspected(target, TimedArray::of);
        return Guards.stepping((scope, in, path, output, needsPath) -> index.apply(scope, in, key -> {
            Expression constant = Guards.constant(Numbers.truncatable(key));
            Expression access = key.isArray()
                    ? Guards.producing(new BracketFieldAccess(timedTarget, constant, optional))
                    : new BracketFieldAccess(target, constant, optional);
            access.apply(scope, in, path, output, needsPath);
        }));
    }

    static JsonNode steps(Path path) throws JsonQueryException {
        ArrayNode steps = JsonNodeFactory.instance.arrayNode();
        path.toJsonNode(steps);
        return steps;
    }

    /** Fails unless there is room to follow a path. Gives the bytes by which writing to it would pad arrays. */
    static long check(JsonNode document, JsonNode steps) throws JsonQueryException {
        Budget budget = Budget.current();
        budget.clock.check();
        if (steps.size() > Json.MAX_DEPTH) {
            throw JqFailure.tooDeep();
        }
        long padding = 0;
        int slices = 0;
        JsonNode at = document;
        for (JsonNode step : steps) {
            if (step.isArray()) {
                throw new JsonQueryException("an array cannot be a step of a path");
            } else if (step.isNumber()) {
                int index = Numbers.truncatable(step).asInt();
                padding += Sizes.PER_ELEMENT * Math.max(0, (long) index - at.size());
                at = at.path(index < 0 ? index + at.size() : index);
            } else if (step.isTextual()) {
                at = at.path(step.textValue());
            } else {
                slices++;
                at = MissingNode.getInstance();
            }
        }
        if (slices > 1) {
            budget.reserve((double) slices * budget.sizes.of(document).heap());
        }
        return padding;
    }

    static JsonNode beforeWrite(JsonNode document, JsonNode steps) throws JsonQueryException {
        Budget budget = Budget.current();
        budget.frame().keep(check(document, steps));
        budget.reserve(0);
        return steps;
    }

    private record Checked(Path path, JsonNode steps) implements Path {
        @Override
        public JsonNode mutate(JsonNode in, Mutation mutation, boolean makeParent) throws JsonQueryException {
            beforeWrite(in, steps);
            return path.mutate(in, mutation, makeParent);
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
}
