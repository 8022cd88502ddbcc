package dev.forebay.metrics;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Clock;
import dev.forebay.base.Labelled;
import io.micrometer.core.instrument.Counter;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has become of the requests to one source. Safe on any thread. */
public final class SourceMetrics {
    public enum Result implements Labelled {
        /** It made a job that is new. */
        ACCEPTED,
        /** All its jobs were repeats. */
        DUPLICATE,
        /** It made no job: no route took it, or it was a handshake. */
        UNMATCHED,
        /** With a status of 4xx. */
        REFUSED,
        /** With a status of 5xx. */
        FAILED
    }

    private static final long NEVER = Long.MIN_VALUE;

    private record Tally(Counter counter, AtomicLong lastAt) {}

    private final Clock clock;
    private final Map<Result, Tally> tallies = new EnumMap<>(Result.class);

    SourceMetrics(Metrics metrics, String source, Clock clock) {
        this.clock = clock;
        for (Result result : Result.values()) {
            Counter counter = metrics.counter(
                    "forebay.source.requests",
                    "Webhooks by what became of them",
                    "source",
                    source,
                    "outcome",
                    result.label());
            tallies.put(result, new Tally(counter, new AtomicLong(NEVER)));
        }
    }

    public void note(Result result) {
        Tally tally = requireNonNull(tallies.get(result));
        tally.counter().increment();
        tally.lastAt().lazySet(clock.monotonicMillis());
    }

    public long count(Result result) {
        return (long) requireNonNull(tallies.get(result)).counter().count();
    }

    /** Since the last request with any of these results, or null if there has been none. */
    public @Nullable Long millisSince(Result... results) {
        long last = Stream.of(results)
                .mapToLong(
                        result -> requireNonNull(tallies.get(result)).lastAt().get())
                .max()
                .orElse(NEVER);
        return last == NEVER ? null : clock.monotonicMillis() - last;
    }
}
