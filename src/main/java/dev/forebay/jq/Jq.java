package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParser;

/**
 * A compiled jq expression that keeps to limits of time, memory and depth by itself. Any number of threads may run it.
 * jackson-jq has no limits, so each node of the tree that it parses is wrapped to answer to a {@link Budget}.
 */
public final class Jq {
    /** Loading a class costs CPU time, and one that is first used at the end of the stack fails for good. */
    private static final List<String> WARM_UPS = List.of(
            "{a: [1, 2.5, \"x\", null]} | .a[0] += 1 | .b = .a[1:] | .c |= 1 | del(.a[0]) | [paths, ..] | tojson | fromjson",
            "[{a: 1}, {a: 2}] | sort_by(.a) | unique | map(to_entries) | add | . - [1] | contains([1]), index(1)",
            "\"aé b\" | [test(\"\\\\w\\\\p{L}\"; \"i\"), capture(\"(?<x>a)\"), gsub(\"[a-z]+\"; \"\\(.)\"), split(\" \")]",
            "[\"a\", 1] | [@csv, @sh, @uri, @html, (@base64 | @base64d), join(\"\"), (0 | todateiso8601 | fromdateiso8601)]",
            "[limit(1; range(2)), any(1; .), (try (1 | .[]) catch .), (try error({}) catch .)] as [$a] | -$a * 2 % 3 / 1",
            "error(\"x\")");

    static {
        JsonNode nothing = NullNode.getInstance();
        for (String text : WARM_UPS) {
            try {
                compile(text).first(new Input(nothing, nothing, nothing, nothing), Duration.ofMinutes(1));
            } catch (JqFailure expected) {
                // Failing is warmed up too.
            }
        }
    }

    /** What an expression sees: the body as its input, and the rest as $type, $headers and $query. */
    public record Input(JsonNode body, JsonNode type, JsonNode headers, JsonNode query) {}

    private final Expression guarded;

    private Jq(Expression guarded) {
        this.guarded = guarded;
    }

    /** Throws an IllegalArgumentException whose message fits after a setting's path, also for an unknown name. */
    public static Jq compile(String text) {
        Set<String> known = new HashSet<>(Builtins.SCOPE.getLocalFunctions().keySet());
        known.addAll(List.of("$type", "$headers", "$query"));
        try {
            Expression parsed = ExpressionParser.compile(text, Builtins.VERSION);
            Names.check(parsed, known);
            return new Jq(Rewriter.guard(parsed));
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
        try (Budget budget = new Budget(input, timeLimit)) {
            guarded.apply(scope, input.body(), result -> {
                budget.admit(result);
                throw new Found(result);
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
