package dev.forebay.history;

import static java.util.Objects.requireNonNull;

import dev.forebay.history.store.Gap;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.Subject;
import io.micrometer.core.instrument.Counter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the events that history lacks, until they are saved as gaps. Safe on any thread. */
final class Gaps {
    /** Losses that follow each other within this time make one gap. */
    private static final long JOINED_MILLIS = 60_000;
    /** While none can be saved, further losses widen the gaps that there are. */
    private static final int MOST_UNSAVED = 1000;

    private record Kind(@Nullable String source, Gap.Cause cause) {}

    private final Metrics metrics;
    private final Map<Gap.Cause, Counter> counters = new EnumMap<>(Gap.Cause.class);
    private final Map<Kind, Gap> latest = new HashMap<>();
    private final Map<UUID, Gap> unsaved = new HashMap<>();

    Gaps(Metrics metrics) {
        this.metrics = metrics;
        Stream.of(Gap.Cause.values())
                .filter(cause -> cause != Gap.Cause.GATEWAY_SILENT)
                .forEach(cause -> counters.put(
                        cause,
                        metrics.counter(
                                "forebay.history.unrecorded", "Events that history lacks", "reason", cause.label())));
    }

    /** The source must be one that is configured, or null. */
    synchronized void note(@Nullable String source, Gap.Cause cause, long since, long until, long events) {
        Gap gap = latest.compute(new Kind(source, cause), (kind, last) -> {
            if (last == null
                    || (since > requireNonNull(last.until()) + JOINED_MILLIS && unsaved.size() < MOST_UNSAVED)) {
                return new Gap(UUID.randomUUID(), source, cause, since, until, events);
            }
            return new Gap(
                    last.id(),
                    source,
                    cause,
                    Math.min(since, last.since()),
                    Math.max(until, requireNonNull(last.until())),
                    requireNonNull(last.count()) + events);
        });
        unsaved.put(gap.id(), gap);
        requireNonNull(counters.get(cause)).increment((double) events);
        metrics.incidents()
                .note(
                        Incidents.Kind.EVENTS_UNRECORDED,
                        cause.label(),
                        new Subject(Subject.Type.SOURCE, Objects.requireNonNullElse(source, "")),
                        "",
                        events);
    }

    synchronized List<Gap> unsaved() {
        return List.copyOf(unsaved.values());
    }

    /** Those that have grown meanwhile are still unsaved. */
    synchronized void saved(List<Gap> gaps) {
        gaps.forEach(gap -> unsaved.remove(gap.id(), gap));
    }

    long total() {
        return (long) counters.values().stream().mapToDouble(Counter::count).sum();
    }
}
