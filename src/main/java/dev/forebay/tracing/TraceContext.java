package dev.forebay.tracing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request's W3C trace context, as the JSON carrier that BullMQ's OpenTelemetry integration reads. */
public final class TraceContext {
    public static final TraceContext NONE = new TraceContext(null);
    private static final CharSequence TRACEPARENT = HttpHeaders.createOptimized("traceparent");
    private static final int MAX_LENGTH = 512;

    /** A version after 00 may add fields. Version ff and ids of all zeros are invalid. */
    private static final Pattern VALID_PARENT = Pattern.compile(
            "(?!ff|00.{53}-)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-[!-~]*)?");

    private static final Pattern PRINTABLE = Pattern.compile("[\\t -~]+");

    private final @Nullable String metadata;

    // The jobs of an array mostly share their options, and a batch is cheaper if they still do.
    private @Nullable JobOptions lastGiven;
    private JobOptions lastTraced = JobOptions.NONE;

    private TraceContext(@Nullable String metadata) {
        this.metadata = metadata;
    }

    /** A malformed header is ignored, as the standard asks: tracing must never cost a job. */
    public static TraceContext of(MultiMap headers) {
        String parent = headers.get(TRACEPARENT);
        if (parent == null
                || parent.length() > MAX_LENGTH
                || !VALID_PARENT.matcher(parent).matches()) {
            return NONE;
        }
        ObjectNode carrier = Json.object().put("traceparent", parent);
        String state = String.join(",", headers.getAll("tracestate"));
        if (state.length() <= MAX_LENGTH && PRINTABLE.matcher(state).matches()) {
            carrier.put("tracestate", state);
        }
        return new TraceContext(carrier.toString());
    }

    public Job applyTo(Job job, Queue queue) {
        if (metadata == null || !queue.has(Feature.TRACING)) {
            return job;
        }
        if (!job.options().equals(lastGiven)) {
            lastGiven = job.options();
            lastTraced = job.options().traced(metadata);
        }
        return job.withOptions(lastTraced);
    }
}
