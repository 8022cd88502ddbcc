package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.forebay.jq.Budget.Frame;
import java.util.AbstractList;
import java.util.function.Function;
import java.util.function.IntFunction;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.exception.JsonQueryException;

/** Wrappers that make a node of an expression report to the run's {@link Budget}. */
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

    /** A node that can multiply the work of a run without making a value, as a comma or a call can. */
    static Expression timed(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            Budget.current().step();
            node.apply(scope, in, path, output, needsPath);
        };
    }

    /** Opens a frame for each use of a node. The node is built anew each time, so that its operands know the frame. */
    static Expression framed(Function<Frame, Expression> node) {
        return (scope, in, path, output, needsPath) -> {
            try (Frame frame = Budget.current().enter()) {
                node.apply(frame).apply(scope, in, path, output, needsPath);
            }
        };
    }

    /** A node that gives new values. */
    static Expression making(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            try (Frame frame = Budget.current().enter()) {
                node.apply(scope, in, path, (value, at) -> output.emit(frame.admit(value), at), needsPath);
            }
        };
    }

    /** A node that loops, or whose latest value stays in a variable while it computes the next. */
    static Expression tracked(Expression node) {
        return (scope, in, path, output, needsPath) -> {
            try (Frame frame = Budget.current().enter()) {
                node.apply(scope, in, path, (value, at) -> output.emit(frame.track(value), at), needsPath);
            }
        };
    }

    /** A node whose values are also copied into a text. */
    static Expression printed(Expression node) {
        return framed(frame -> inspected(node, value -> {
            frame.charge(Sizes.PER_CHAR * Budget.current().sizes.of(value).json() - frame.charged);
            return frame.track(value);
        }));
    }

    /** {@code [elements]}. */
    static Expression array(Expression elements) {
        return framed(frame -> (scope, in, path, output, needsPath) -> {
            elements.apply(scope, in, frame::keep);
            output.emit(frame.admit(frame.kept), null);
        });
    }

    /** The update of a reduce or foreach, which keeps its state and the results of one round, with their paths. */
    static Expression updating(Expression update, Frame frame) {
        return (scope, state, path, output, needsPath) -> {
            frame.kept.removeAll().add(state);
            update.apply(
                    scope,
                    state,
                    path,
                    (value, at) -> {
                        if (at != null) {
                            at.toJsonNode(frame.kept);
                        }
                        output.emit(frame.keep(value), at);
                    },
                    needsPath);
        };
    }

    /** Anything but an array is given back as it is. */
    static JsonNode timedArray(JsonNode value) {
        return value.isArray() ? timedArray(value.size(), value::get) : value;
    }

    /** An array that checks the time as it is read, which lets a loop inside the library be stopped. */
    static JsonNode timedArray(int size, IntFunction<JsonNode> elements) {
        Budget budget = Budget.current();
        return new ArrayNode(JsonNodeFactory.instance, new AbstractList<>() {
            @Override
            public JsonNode get(int index) {
                JsonNode element = elements.apply(index);
                if (element.isContainerNode()) {
                    budget.checkTime();
                } else {
                    budget.step();
                }
                return element;
            }

            @Override
            public int size() {
                return size;
            }
        });
    }
}
