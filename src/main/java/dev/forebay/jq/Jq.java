package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.forebay.base.Json;
import dev.forebay.base.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParser;

/** A compiled jq expression that keeps to limits of time, memory and depth. Any number of threads may run it. */
public final class Jq {
    private static final Set<String> FUNCTIONS =
            Builtins.SCOPE.getLocalFunctions().keySet();
    private static final Set<String> VARIABLES = Set.of("$type", "$headers", "$query", "$tenant");

    static {
        // Loading a class costs processor time, and one that is first used at the end of the stack fails for good.
        JsonNode none = NullNode.getInstance();
        for (String text : Resources.text(Jq.class, "warm-ups.jq").lines().toList()) {
            try {
                compile(text).first(new Input(none, none, none, none, none), Duration.ofMinutes(1));
            } catch (JqFailure expected) {
                // Failing is warmed up too.
            }
        }
    }

    /** What an expression sees: the body as its input, and the rest as $type, $headers, $query and $tenant. */
    public record Input(JsonNode body, JsonNode type, JsonNode headers, JsonNode query, JsonNode tenant) {
        JsonNode all() {
            return Json.MAPPER.createArrayNode().addAll(List.of(body, type, headers, query, tenant));
        }
    }

    private final Expression guarded;

    private Jq(Expression guarded) {
        this.guarded = guarded;
    }

    /** Throws an IllegalArgumentException whose message fits after a setting's path, also for an unknown name. */
    public static Jq compile(String text) {
        try {
            ExpressionParser.compile(text, Parser.VERSION);
            return new Jq(Parser.parse(text, name -> FUNCTIONS.contains(name) || VARIABLES.contains(name)));
        } catch (JsonQueryException malformed) {
            Throwable cause = Objects.requireNonNullElse(malformed.getCause(), malformed);
            throw new IllegalArgumentException("is not a jq expression: "
                    + String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
        } catch (StackOverflowError nested) {
            throw new IllegalArgumentException("is not a usable jq expression: it is nested too deeply");
        }
    }

    /**
     * The first result, or JSON's null if there is none. It may share nodes with the input and the expression, so it
     * must not be changed. Runs on the calling thread, whose stack bounds recursion. Throws a {@link JqFailure}.
     */
    public JsonNode first(Input input, Duration timeLimit) {
        Scope scope = Scope.newChildScope(Builtins.SCOPE);
        scope.setValue("type", input.type());
        scope.setValue("headers", input.headers());
        scope.setValue("query", input.query());
        scope.setValue("tenant", input.tenant());
        try (Budget budget = new Budget(input, timeLimit)) {
            guarded.apply(scope, input.body(), result -> {
                throw new Found(budget.bounded(result));
            });
            return NullNode.getInstance();
        } catch (Found found) {
            return found.result;
        } catch (JqFailure runaway) {
            throw runaway;
        } catch (JsonQueryException | RuntimeException failure) {
            // The library lets unchecked exceptions through, as for a malformed regular expression.
            throw JqFailure.error(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
        } catch (StackOverflowError failure) {
            throw JqFailure.tooDeep();
        }
    }

    /** Ends a run at its first result. */
    private static final class Found extends RuntimeException {
        private final JsonNode result;

        Found(JsonNode result) {
            super(null, null, false, false);
            this.result = result;
        }
    }
}
