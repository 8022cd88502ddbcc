package dev.forebay.drain;

import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.ReplayStates;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.queue.Queue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes scheduled rows pending when their time comes. Any number of gateways may do so at once. */
final class Waker {
    /** Further backlogs wait in line, so that the replay keeps its connections. */
    private static final int AT_ONCE = 2;

    /** The longest that a row's time is trusted, since Redis's clock may turn out to be another. */
    private static final long RECHECK_MILLIS = 1000;

    private static final class Scheduled {
        final Queue queue;
        final long firstDue;
        long checkAt = Long.MIN_VALUE;

        Scheduled(Queue queue, long firstDue) {
            this.queue = queue;
            this.firstDue = firstDue;
        }
    }

    private final ReplayLog outbox;
    private final Metrics metrics;
    private final Map<String, Scheduled> byKey = new HashMap<>();
    private final Map<String, Instant> inLine = new LinkedHashMap<>();
    private final Set<String> atWork = new HashSet<>();

    Waker(ReplayLog outbox, Metrics metrics) {
        this.metrics = metrics;
        this.outbox = outbox;
    }

    /** Takes the time of a backlog's first scheduled row, or null if it has none for this gateway to wake. */
    void follow(String key, @Nullable Queue queue, @Nullable Long firstDue) {
        Scheduled rows = queue == null || firstDue == null ? null : new Scheduled(queue, firstDue);
        Scheduled before = rows == null ? byKey.remove(key) : byKey.put(key, rows);
        if (before != null && (rows == null || !rows.queue.equals(before.queue))) {
            replaysOf(before.queue).noneScheduled(before.queue.name());
        }
    }

    boolean hasRows() {
        return !byKey.isEmpty();
    }

    /** Gives whether any row is due. {@code now} is on the monotonic clock. */
    boolean tick(long now, Function<Queue, Instant> redisTime) {
        boolean isAnyDue = false;
        for (Map.Entry<String, Scheduled> entry : byKey.entrySet()) {
            Scheduled rows = entry.getValue();
            if (now >= rows.checkAt) {
                Instant time = redisTime.apply(rows.queue);
                replaysOf(rows.queue).scheduled(rows.queue.name(), rows.firstDue - time.toEpochMilli());
                isAnyDue |= wakeDue(rows.queue, entry.getKey(), rows.firstDue, time);
                long left = Math.max(0, rows.firstDue - dueBy(rows.queue, time).toEpochMilli());
                rows.checkAt = now + Math.min(left, RECHECK_MILLIS);
            }
        }
        return isAnyDue;
    }

    /** Gives whether any row is due. If waking it fails, the drain's next poll finds it again. */
    boolean wakeDue(Queue queue, String key, long firstDue, Instant now) {
        Instant dueBy = dueBy(queue, now);
        boolean isDue = firstDue <= dueBy.toEpochMilli();
        if (isDue && !atWork.contains(key)) {
            inLine.put(key, dueBy);
            wakeNext();
        }
        return isDue;
    }

    private ReplayStates replaysOf(Queue queue) {
        return metrics.of(queue.config()).replays();
    }

    private void wakeNext() {
        if (atWork.size() < AT_ONCE && !inLine.isEmpty()) {
            String key = inLine.keySet().iterator().next();
            atWork.add(key);
            outbox.wake(key, Objects.requireNonNull(inLine.remove(key))).onComplete(done -> {
                atWork.remove(key);
                if (done.succeeded()) {
                    wakeNext();
                }
            });
        }
    }

    private static Instant dueBy(Queue queue, Instant now) {
        Duration horizon = queue.config().wakingHorizon();
        return horizon == null ? Outbox.END_OF_TIME : now.plus(horizon);
    }
}
