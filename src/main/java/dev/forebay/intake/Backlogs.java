package dev.forebay.intake;

import dev.forebay.base.Clock;
import dev.forebay.outbox.OutboxCounts;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which queues must put new jobs behind rows in the outbox. All event loops share it.
 *
 * <p>Under steady traffic the outbox is never seen empty. So once the drain has nearly caught up, intake pauses
 * for a moment, the last rows clear, and writes go directly again.
 */
final class Backlogs {
    enum Route {
        DIRECT,
        PAUSE,
        DEFER
    }

    /** Another gateway's rows count as a backlog from this age, and a younger backlog is nearly drained. */
    private static final long YOUNG_MILLIS = 500;

    private static final long NEARLY_DRAINED_ROWS = 5000;
    private static final long PAUSE_MILLIS = 250;
    private static final long MILLIS_BETWEEN_PAUSES = 500;

    /** Guarded by the enclosing object. */
    private static final class Backlog {
        long ownLastSeq;
        long lastInsert;
        boolean nearlyDrained;
        long pauseEnd = Long.MIN_VALUE;
    }

    private final Map<String, Backlog> byQueue = new ConcurrentHashMap<>();
    private final Runnable onPause;
    private final Clock clock;
    private long inserts;

    Backlogs(Clock clock, Runnable onPause) {
        this.clock = clock;
        this.onPause = onPause;
    }

    /** A distant Redis needs a longer pause, for the replay under way and for the last one. Its timeout is the limit. */
    Route route(String queue, long roundTripMillis, Duration redisTimeout) {
        Backlog backlog = byQueue.get(queue);
        if (backlog == null) {
            return Route.DIRECT;
        }
        long now = clock.monotonicMillis();
        synchronized (this) {
            if (backlog.nearlyDrained && now >= backlog.pauseEnd + MILLIS_BETWEEN_PAUSES) {
                backlog.pauseEnd = now
                        + Math.min(Math.max(PAUSE_MILLIS, redisTimeout.toMillis()), PAUSE_MILLIS + 2 * roundTripMillis);
                onPause.run();
            }
            return now < backlog.pauseEnd ? Route.PAUSE : Route.DEFER;
        }
    }

    /** To be called before the rows are acknowledged, so that the sender's next job follows them. */
    synchronized void inserted(String queue, long lastSeq) {
        Backlog backlog = byQueue.computeIfAbsent(queue, absent -> new Backlog());
        backlog.ownLastSeq = Math.max(backlog.ownLastSeq, lastSeq);
        backlog.lastInsert = ++inserts;
    }

    /** To be taken before reading the outbox: the reading says nothing of inserts after it. */
    synchronized long insertsSoFar() {
        return inserts;
    }

    synchronized void observe(Map<String, OutboxCounts.Depth> depths, long insertsBefore) {
        depths.forEach((queue, depth) -> {
            if (isOld(depth.head())) {
                byQueue.computeIfAbsent(queue, absent -> new Backlog());
            }
        });
        byQueue.entrySet().removeIf(entry -> {
            Backlog backlog = entry.getValue();
            OutboxCounts.Depth depth = depths.get(entry.getKey());
            OutboxCounts.Head head = depth == null ? null : depth.head();
            backlog.nearlyDrained = !isOld(head) && (depth == null || depth.pending() <= NEARLY_DRAINED_ROWS);
            boolean ownRowsWait =
                    backlog.lastInsert > insertsBefore || (head != null && head.seq() <= backlog.ownLastSeq);
            return !ownRowsWait && !isOld(head);
        });
    }

    synchronized boolean isPausing() {
        long now = clock.monotonicMillis();
        return byQueue.values().stream().anyMatch(backlog -> now < backlog.pauseEnd);
    }

    private static boolean isOld(OutboxCounts.@Nullable Head head) {
        return head != null && head.ageMillis() > YOUNG_MILLIS;
    }
}
