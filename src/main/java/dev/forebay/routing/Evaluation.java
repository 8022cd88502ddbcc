package dev.forebay.routing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.body.Body;
import dev.forebay.config.Filter;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.yaml.Glob;
import dev.forebay.config.yaml.Units;
import dev.forebay.jq.Jq;
import dev.forebay.jq.JqFailure;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Runs the filters and expressions of one request, on one thread, within what a request may cost. */
public final class Evaluation {
    /** An array of events must not multiply an expression's time limit without end. */
    private static final int TIMEOUTS_PER_REQUEST = 5;

    private static final Duration LEAST_BUDGET = Duration.ofSeconds(1);

    private final ServerConfig server;
    private final RequestVariables request;
    private final LongSupplier cpuNanos;
    private long cpuDeadline;
    private long madeBytes;
    private @Nullable RequestVariables variables;

    // Only the latest body is kept in parsed form.
    private @Nullable Body body;
    private JsonSpan fields = JsonSpan.of(null);
    private @Nullable JsonNode tree;

    public Evaluation(ServerConfig server, RequestVariables request) {
        this(server, request, () -> ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime());
    }

    Evaluation(ServerConfig server, RequestVariables request, LongSupplier cpuNanos) {
        this.server = server;
        this.request = request;
        this.cpuNanos = cpuNanos;
    }

    /** The expression's first result. Throws an {@link EvaluationFailure} that names its {@code key}. */
    public JsonNode first(String key, Jq expression, ExpressionInput event) {
        try {
            Jq.Input input = inputOf(event);
            requireTimeLeft(key);
            return expression.first(input, server.expressionTimeout());
        } catch (JqFailure failure) {
            String cause = String.valueOf(failure.getMessage());
            throw new EvaluationFailure(key, cause, failure.detail(), failure.isRunaway());
        } catch (InvalidField tooLarge) {
            throw new EvaluationFailure(key, "the body " + tooLarge.flaw());
        }
    }

    /** As {@link #first}, for a result that becomes a job's data. */
    byte[] json(String key, Jq expression, ExpressionInput event) {
        if (madeBytes <= server.roomForJobs()) {
            byte[] json = Json.bytes(first(key, expression, event));
            madeBytes += json.length;
            if (madeBytes <= server.roomForJobs()) {
                return json;
            }
        }
        throw new EvaluationFailure(
                key, "the request's results take over " + Units.describeBytes(server.roomForJobs()) + " together");
    }

    /** Throws an {@link EvaluationFailure}. */
    boolean admits(Filter filter, ExpressionInput event) {
        if (!takesType(filter, event.type())) {
            return false;
        }
        if (!filter.readsBody()) {
            return true;
        }
        if (fieldsOf(event).isAbsent() || !matches(filter, event)) {
            return false;
        }
        if (filter.when() == null) {
            return true;
        }
        JsonNode verdict = first("when", filter.when(), event);
        return !verdict.isNull() && (!verdict.isBoolean() || verdict.booleanValue());
    }

    /** Whether a filter that has not admitted the event might have, had it been able to read all of it. */
    boolean isBlindTo(Filter filter, ExpressionInput event) {
        boolean needsBody =
                event.type() == null ? !filter.isEmpty() : filter.readsBody() && takesType(filter, event.type());
        return needsBody && (event.body().isUnreadable() || fieldsOf(event).isTooWide());
    }

    @Nullable
    String tenant() {
        return request.tenant();
    }

    /** They are read once for the whole request. */
    RequestVariables variables() {
        if (variables == null) {
            variables = request.readFor(request.tenant());
        }
        return variables;
    }

    private static boolean takesType(Filter filter, @Nullable String type) {
        return filter.events().isEmpty()
                || (type != null && filter.events().stream().anyMatch(pattern -> Glob.matches(pattern, type)));
    }

    private boolean matches(Filter filter, ExpressionInput event) {
        return filter.match().entrySet().stream().allMatch(condition -> {
            String text = fieldsOf(event).get(condition.getKey()).text();
            return text != null && condition.getValue().matcher(text).find();
        });
    }

    private Jq.Input inputOf(ExpressionInput event) {
        turnTo(event);
        if (tree == null) {
            tree = treeOf(event.body());
        }
        return new Jq.Input(
                tree,
                textOrNull(event.type()),
                variables().headers(),
                variables().query(),
                textOrNull(tenant()));
    }

    private static JsonNode textOrNull(@Nullable String text) {
        return text == null ? NullNode.getInstance() : TextNode.valueOf(text);
    }

    private static JsonNode treeOf(Body body) {
        JsonNode decoded = body.decoded() == null ? NullNode.getInstance() : Json.exactTree(body.decoded());
        JsonNode own = body.json() == null ? decoded : Json.exactTree(body.json());
        return body.json() != null && !decoded.isNull() ? new FormNode((ObjectNode) own, decoded) : own;
    }

    private JsonSpan fieldsOf(ExpressionInput event) {
        turnTo(event);
        return fields;
    }

    private void turnTo(ExpressionInput event) {
        if (!event.body().equals(body)) {
            body = event.body();
            fields = body.fields();
            tree = null;
        }
    }

    /** Counts this thread's own time, so that a busy machine parks no good event. */
    private void requireTimeLeft(String key) {
        long timeout = server.expressionTimeout().toNanos();
        long budget = Math.max(LEAST_BUDGET.toNanos(), TIMEOUTS_PER_REQUEST * timeout);
        long now = cpuNanos.getAsLong();
        if (cpuDeadline == 0) {
            cpuDeadline = now + budget;
        } else if (now > cpuDeadline) {
            String cause =
                    "the request's expressions took over " + Units.describe(Duration.ofNanos(budget)) + " together";
            throw new EvaluationFailure(key, cause, cause, true);
        }
    }
}
