package dev.forebay.push;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.forebay.base.Deadline;
import dev.forebay.base.Labelled;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.PushConfig;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one queue's pushes have come to. It outlasts a reload. One thread writes it, and any may read it. */
final class PushMeters {
    enum Result implements Labelled {
        COMPLETED,
        FAILED,
        THROTTLED,
        UNREACHABLE
    }

    private static final double WEIGHT_OF_LATEST = 0.02;

    private final Map<Result, Counter> results = new EnumMap<>(Result.class);
    private final Timer duration;
    private long timed;
    private double latencySeconds;
    private long failedInARow;
    private @Nullable String lastError;
    private long lastErrorAt;

    PushMeters(Metrics metrics, String queue) {
        for (Result result : Result.values()) {
            results.put(
                    result,
                    metrics.counter(
                            "forebay.pushes", "Pushes by their result", "queue", queue, "result", result.label()));
        }
        duration = metrics.pushDuration(queue);
    }

    synchronized void took(long nanos) {
        duration.record(nanos, NANOSECONDS);
        latencySeconds += Math.max(WEIGHT_OF_LATEST, 1.0 / ++timed) * (nanos / 1e9 - latencySeconds);
    }

    synchronized void count(Result result, @Nullable String error) {
        requireNonNull(results.get(result)).increment();
        failedInARow = result == Result.COMPLETED ? 0 : failedInARow + (result == Result.FAILED ? 1 : 0);
        if (error != null) {
            lastError = error;
            lastErrorAt = Deadline.now();
        }
    }

    synchronized PushStatus status(
            String queue, PushConfig config, PushStatus.State state, @Nullable String fault, int running) {
        return new PushStatus(
                queue,
                config.origin(),
                state,
                fault,
                running,
                config.concurrency(),
                total(Result.COMPLETED),
                total(Result.FAILED),
                total(Result.THROTTLED),
                failedInARow,
                timed == 0 ? null : Double.valueOf(latencySeconds),
                lastError,
                lastError == null ? null : Double.valueOf((Deadline.now() - lastErrorAt) / 1000.0));
    }

    private long total(Result result) {
        return (long) requireNonNull(results.get(result)).count();
    }
}
