package dev.forebay.handover;

import dev.forebay.base.Words;
import dev.forebay.outbox.HandoverLog;
import dev.forebay.outbox.HandoverLog.Order;
import dev.forebay.outbox.HandoverLog.Waiting;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides how long a backlog on the spare stays behind the main outbox's, and so keeps its workers waiting. */
final class Patience {
    private static final Logger LOG = LoggerFactory.getLogger(Patience.class);

    private final HandoverLog spare;
    private final MainOutbox main;
    private final Services services;
    private final Supplier<Duration> limit;
    /** Since when only its order has kept each queue's rows from Redis. */
    private final Map<String, Long> waitingSince = new HashMap<>();
    /** The queues that have gone ahead since the main outbox last came back, or took rows of theirs. */
    private final Set<String> ahead = new HashSet<>();

    private boolean isMainUp;
    private long mainUpSince;

    Patience(HandoverLog spare, MainOutbox main, Services services, Supplier<Duration> limit) {
        this.spare = spare;
        this.main = main;
        this.services = services;
        this.limit = limit;
    }

    /** While any rows move, the other queues only wait for their turn, unless the main outbox refuses theirs. */
    void moved(Set<String> queues, Predicate<String> isRefused) {
        if (!queues.isEmpty()) {
            waitingSince.keySet().removeIf(isRefused.negate());
            ahead.removeAll(queues);
        }
    }

    Future<?> review(List<Waiting> backlogs) {
        boolean wasUp = isMainUp;
        isMainUp = main.isUp().getAsBoolean();
        if (isMainUp && !wasUp) {
            mainUpSince = services.clock().monotonicMillis();
            ahead.clear();
        }
        Set<String> stillWaiting = backlogs.stream()
                .filter(rows -> rows.pending() > 0)
                .map(rows -> rows.backlog().name())
                .collect(Collectors.toSet());
        waitingSince.keySet().retainAll(stillWaiting);
        ahead.retainAll(stillWaiting);
        List<Future<Void>> changes = new ArrayList<>();
        for (Waiting rows : backlogs) {
            Order order = orderFor(rows);
            if (order != rows.order()) {
                changes.add(spare.setOrder(rows.backlog().key(), order));
            }
        }
        return Future.all(changes);
    }

    private Order orderFor(Waiting rows) {
        String name = rows.backlog().name();
        Queue queue = rows.backlog().ownQueue();
        // Only the main outbox can say that its pause is over, and after a restart the gateway knows of none.
        if (main.isPaused().test(name) || (rows.order() == Order.PAUSED && !isMainUp)) {
            waitingSince.remove(name);
            return Order.PAUSED;
        }
        if (rows.order() == Order.PAUSED) {
            return Order.BEHIND;
        }
        if (rows.pending() == 0) {
            // An insert that is on its way may have been judged before the last handover.
            boolean isOver =
                    rows.order() == Order.AHEAD ? isMainUp : !main.hasBacklog().test(name);
            return isOver ? Order.FREE : rows.order();
        }
        if (queue == null) {
            return rows.order();
        }

        // A replay that is under way gives way to the handover, which needs a moment without an open batch.
        if (rows.order() != Order.BEHIND) {
            return isMainUp && !ahead.contains(name) ? Order.BEHIND : rows.order();
        }
        if (rows.isPaused() || services.redis().of(queue).faultFor(queue.config()) != null) {
            waitingSince.remove(name);
            return Order.BEHIND;
        }
        return hasWaitedEnough(name) ? Order.AHEAD : Order.BEHIND;
    }

    private boolean hasWaitedEnough(String queue) {
        long now = services.clock().monotonicMillis();
        long waited = now - waitingSince.computeIfAbsent(queue, first -> now);
        // A short limit must not let rows pass a main outbox that is about to take them.
        if (waited < limit.get().toMillis()
                || (isMainUp && Math.min(waited, now - mainUpSince) < Outbox.CONNECT_MILLIS)) {
            return false;
        }
        if (ahead.add(queue)) {
            LOG.warn(
                    "The disk's jobs of {} have waited {} for Postgres. They now go to Redis ahead of its rows, but for any that it may have too, or whose group has a limit",
                    queue,
                    Words.duration(waited));
        }
        return true;
    }
}
