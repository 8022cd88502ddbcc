package dev.forebay.metrics;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Clock;
import dev.forebay.job.Verdict;
import io.micrometer.core.instrument.Counter;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has become of the requests to one source. Safe on any thread. */
public final class SourceMetrics {
    private static final long NEVER = Long.MIN_VALUE;

    private record Tally(Counter counter, AtomicLong lastAt) {}

    private final Clock clock;
    private final Map<Verdict, Tally> tallies = new EnumMap<>(Verdict.class);

    SourceMetrics(Metrics metrics, String source, Clock clock) {
        this.clock = clock;
        for (Verdict result : Verdict.values()) {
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

    public void note(Verdict result) {
        Tally tally = requireNonNull(tallies.get(result));
        tally.counter().increment();
        tally.lastAt().lazySet(clock.monotonicMillis());
    }

    public long count(Verdict result) {
        return (long) requireNonNull(tallies.get(result)).counter().count();
    }

    /** Since the last request with any of these results, or null if there has been none. */
    public @Nullable Long millisSince(Verdict... results) {
        long last = Stream.of(results)
                .mapToLong(
                        result -> requireNonNull(tallies.get(result)).lastAt().get())
                .max()
                .orElse(NEVER);
        return last == NEVER ? null : clock.monotonicMillis() - last;
    }
}
