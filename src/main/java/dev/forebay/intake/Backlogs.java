package dev.forebay.intake;

import dev.forebay.outbox.OutboxCounts;
import dev.forebay.redis.topology.RedisNode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which queues must put new jobs behind rows in the outbox. All event loops share it.
 *
 * <p>Under steady traffic the outbox is never seen empty. So once the drain has nearly caught up, arrivals are held
 * for a moment, the last rows clear, and writes go directly again.
 */
final class Backlogs {
    enum Route {
        DIRECT,
        HOLD,
        DEFER
    }

    /** Another gateway's rows count as a backlog from this age, and a younger backlog is nearly drained. */
    private static final long YOUNG_MILLIS = 500;

    private static final long NEARLY_DRAINED_ROWS = 5000;
    private static final long HOLD_MILLIS = 250;
    private static final long MILLIS_BETWEEN_HOLDS = 500;

    /** Guarded by the enclosing object. */
    private static final class Backlog {
        long ownLastSeq;
        long lastInsert;
        boolean nearlyDrained;
        long holdEnd = Long.MIN_VALUE;
    }

    private final Map<String, Backlog> byQueue = new ConcurrentHashMap<>();
    private final Runnable onHold;
    private long inserts;

    Backlogs(Runnable onHold) {
        this.onHold = onHold;
    }

    /** A distant Redis needs a longer hold, for the replay under way and for the last. Its timeout is the limit. */
    static long holdFor(RedisNode node) {
        long limit = Math.max(HOLD_MILLIS, node.config().timeout().toMillis());
        return Math.min(limit, HOLD_MILLIS + 2 * node.roundTrip());
    }

    Route route(String queue, long now, long holdMillis) {
        Backlog backlog = byQueue.get(queue);
        if (backlog == null) {
            return Route.DIRECT;
        }
        synchronized (this) {
            if (backlog.nearlyDrained && now >= backlog.holdEnd + MILLIS_BETWEEN_HOLDS) {
                backlog.holdEnd = now + holdMillis;
                onHold.run();
            }
            return now < backlog.holdEnd ? Route.HOLD : Route.DEFER;
        }
    }

    /** To be called before the rows are acknowledged, so that the sender's next job follows them. */
    synchronized void inserted(String queue, long lastSeq) {
        Backlog backlog = byQueue.computeIfAbsent(queue, absent -> new Backlog());
        backlog.ownLastSeq = Math.max(backlog.ownLastSeq, lastSeq);
        backlog.lastInsert = ++inserts;
    }

    /** To be taken before reading the outbox: the reading says nothing of inserts after it. */
    synchronized long mark() {
        return inserts;
    }

    synchronized void observe(Map<String, OutboxCounts.Depth> depths, long mark) {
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
            boolean ownRowsWait = backlog.lastInsert > mark || (head != null && head.seq() <= backlog.ownLastSeq);
            return !ownRowsWait && !isOld(head);
        });
    }

    synchronized boolean isHolding(long now) {
        return byQueue.values().stream().anyMatch(backlog -> now < backlog.holdEnd);
    }

    private static boolean isOld(OutboxCounts.@Nullable Head head) {
        return head != null && head.ageMillis() > YOUNG_MILLIS;
    }
}
