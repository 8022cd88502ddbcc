package dev.forebay.metrics;

import dev.forebay.base.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the drain has found out about the queues of one entry, by their names. Safe on any thread. */
public final class ReplayStates {
    /** A replay that fails is tried again at least every few seconds, by one gateway or another. */
    private static final long FAILING_MILLIS = 15_000;

    private record Failure(String why, long at) {}

    private final Clock clock;
    private final Map<String, Failure> failures = new ConcurrentHashMap<>();
    private final Set<String> stalled = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> firstDueAt = new ConcurrentHashMap<>();

    ReplayStates(Metrics metrics, String label, Clock clock) {
        this.clock = clock;
        metrics.flag(
                "forebay.outbox.stalled",
                "1 while Redis memory that nothing frees stops the replay",
                () -> !stalled.isEmpty(),
                "queue",
                label);
        metrics.gauge(
                "forebay.outbox.overdue.seconds",
                "How long ago the delay of a row that is still scheduled ended",
                () -> firstDueAt.keySet().stream()
                                .mapToLong(this::overdueMillis)
                                .max()
                                .orElse(0)
                        / 1000.0,
                "queue",
                label);
    }

    public boolean isStalled(String queue) {
        return stalled.contains(queue);
    }

    /** Returns whether that is news. */
    public boolean stalled(String queue, boolean isStalled) {
        return isStalled ? stalled.add(queue) : stalled.remove(queue);
    }

    public void failed(String queue, String why) {
        failures.put(queue, new Failure(why, clock.monotonicMillis()));
    }

    public void finished(String queue) {
        failures.remove(queue);
    }

    /** Null unless the replay has just failed. */
    public @Nullable String failureOf(String queue) {
        Failure last = failures.get(queue);
        return last != null && clock.monotonicMillis() - last.at() < FAILING_MILLIS ? last.why() : null;
    }

    /** Says when the first scheduled row is due. The time goes on running if the drain says no more. */
    public void scheduled(String queue, long dueInMillis) {
        firstDueAt.put(queue, clock.monotonicMillis() + dueInMillis);
    }

    public void noneScheduled(String queue) {
        firstDueAt.remove(queue);
    }

    public long overdueMillis(String queue) {
        Long dueAt = firstDueAt.get(queue);
        return dueAt == null ? 0 : Math.max(0, clock.monotonicMillis() - dueAt);
    }
}
