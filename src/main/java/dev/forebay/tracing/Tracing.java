package dev.forebay.tracing;

import dev.forebay.job.Job;
import dev.forebay.queue.Queue;
import io.vertx.core.MultiMap;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a gateway's spans. While it is off, no class of OpenTelemetry is loaded. Safe on any thread. */
public interface Tracing {
    Tracing OFF = new Tracing() {};

    /** One piece of work. */
    interface Span {
        Span NONE = () -> TraceContext.NONE;

        /** For the jobs that the work makes. */
        TraceContext context();

        default Span with(String attribute, String value) {
            return this;
        }

        default Span with(String attribute, long value) {
            return this;
        }

        default void end(boolean hasFailed) {}
    }

    static Tracing of(Map<String, String> environment) {
        boolean isAsked = Stream.of(
                        "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_TRACES_EXPORTER")
                .anyMatch(name -> !environment.getOrDefault(name, "").isBlank());
        boolean isDeclined = environment
                        .getOrDefault("OTEL_SDK_DISABLED", "")
                        .strip()
                        .equalsIgnoreCase("true")
                || environment.getOrDefault("OTEL_TRACES_EXPORTER", "").strip().equalsIgnoreCase("none");
        return isAsked && !isDeclined ? ExportedTracing.start() : OFF;
    }

    /** Continues the trace that the headers name, or starts one. Without an export, it only passes theirs on. */
    default Span ofRequest(String method, String route, MultiMap headers) {
        return () -> TraceContext.of(headers);
    }

    /** Starts a trace for an event that comes from history. */
    default Span ofReplayedEvent() {
        return Span.NONE;
    }

    /** Adds the end of its wait in the outbox to a job's trace, if it has one. */
    default void replayed(Queue queue, Job job) {}

    /** Sends what is left. It blocks for a moment. */
    default void close() {}
}
