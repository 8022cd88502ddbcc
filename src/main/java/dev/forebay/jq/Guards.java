package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.Objects;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.exception.JsonQueryException;

/** Wrappers that make a node of an expression answer to the run's {@link Budget}. */
final class Guards {
    private Guards() {}

    /** Looks at a value before the library does, and may give a stand-in for it. */
    interface Inspection {
        JsonNode of(JsonNode value) throws JsonQueryException;
    }

    static Expression inspected(Expression node, Inspection inspection) {
        return (scope, in, path, output, needsPath) ->
                node.apply(scope, in, path, (value, at) -> output.emit(inspection.of(value), at), needsPath);
    }

    static Expression constant(JsonNode value) {
        return (scope, in, path, output, needsPath) -> output.emit(value, null);
    }

    /** A node that only passes values on. */
    static Expression stepping(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            Budget.current().clock.step();
            node.apply(scope, in, path, output, needsPath);
        };
    }

    /** A node that loops over a value's members. */
    static Expression iterating(Expression node) {
        return stepping(inspected(node, value -> {
            Budget.current().clock.step();
            return value;
        }));
    }

    /** The library gives Java's null for a variable whose pattern found no field. */
    static Expression variable(Expression node) {
        return inspected(node, value -> Objects.requireNonNullElse(value, NullNode.getInstance()));
    }

    /** A node whose results may be new in any part. */
    static Expression producing(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            try (Budget.Frame frame = Budget.current().enter()) {
                node.apply(
                        scope,
                        in,
                        path,
                        (value, at) -> frame.emit(value, at, frame.costOfResult(value), output),
                        needsPath);
            }
        };
    }

    /** A node that puts values which are already charged into a new array or object. */
    static Expression constructing(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            try (Budget.Frame frame = budget.enter()) {
                node.apply(
                        scope,
                        in,
                        path,
                        (value, at) -> {
                            budget.admit(value);
                            frame.emit(value, at, value.isArray() ? Sizes.PER_ARRAY : Sizes.shallow(value), output);
                        },
                        needsPath);
            }
        };
    }

    /** A reduce or foreach, which keeps values and makes none. */
    static Expression folding(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            try (Budget.Frame frame = Budget.current().enter()) {
                node.apply(scope, in, path, (value, at) -> frame.emit(value, at, 0, output), needsPath);
            }
        };
    }

    /** An operand whose values are all kept, each with some bytes of overhead. */
    static Expression collected(Expression operand, int overhead) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            Budget.Frame frame = budget.frame();
            operand.apply(
                    scope,
                    in,
                    path,
                    (value, at) -> {
                        budget.reserve(overhead);
                        frame.keep(overhead + frame.costOf(value, frame.arriving()));
                        output.emit(value, at);
                    },
                    needsPath);
        };
    }

    /** The update of a reduce or foreach. Its values are kept until it ends, and the last is the new state. */
    static Expression updating(Expression update) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            Budget.Frame frame = budget.frame();
            long before = frame.state;
            long[] last = {before};
            update.apply(
                    scope,
                    in,
                    path,
                    (value, at) -> {
                        budget.reserve(0);
                        output.emit(value, at);
                        last[0] = Sizes.PER_ELEMENT + frame.costOf(value, before + frame.arriving());
                        if (at != null) {
                            last[0] += budget.sizes.of(Paths.steps(at)).heap();
                        }
                        frame.keep(last[0]);
                        frame.state += last[0];
                    },
                    needsPath);
            frame.keep(last[0] - frame.state);
            frame.state = last[0];
        };
    }

    /** An operand whose values go into a variable, which may last as long as the current frame. */
    static Expression bound(Expression operand, boolean untilFrameEnds) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            try (Budget.Binding binding = budget.new Binding()) {
                operand.apply(scope, in, path, (value, at) -> binding.bind(value, at, output), needsPath);
                if (untilFrameEnds) {
                    budget.frame().keep(binding.cost());
                }
            }
        };
    }

    /** An operand whose values are copied into a string. */
    static Expression printed(Expression operand) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            operand.apply(
                    scope,
                    in,
                    path,
                    (value, at) -> budget.hold(textBytes(budget, value), () -> output.emit(value, at)),
                    needsPath);
        };
    }

    /** The body of a try. Raising an error is slow, as the library prints the whole value that it is about. */
    static Expression tried(Expression body) {
        return (scope, in, path, output, needsPath) -> {
            Budget.current().clock.check();
            body.apply(scope, in, path, output, needsPath);
        };
    }

    /** The body of a catch, whose input is kept by the error, both as a value and as text. */
    static Expression catching(Expression handler) {
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            budget.hold(
                    budget.admit(in).heap() + textBytes(budget, in),
                    () -> handler.apply(scope, in, path, output, needsPath));
        };
    }

    private static long textBytes(Budget budget, JsonNode value) {
        return value.isTextual()
                ? Sizes.shallow(value)
                : Sizes.PER_CHAR * budget.sizes.of(value).json();
    }
}
