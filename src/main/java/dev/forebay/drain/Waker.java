package dev.forebay.drain;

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
    private final Map<String, Scheduled> byKey = new HashMap<>();
    private final Map<String, Instant> inLine = new LinkedHashMap<>();
    private final Set<String> atWork = new HashSet<>();

    Waker(ReplayLog outbox) {
        this.outbox = outbox;
    }

    /** Takes the time of a backlog's first scheduled row, or null if it has none for this gateway to wake. */
    void follow(String key, @Nullable Queue queue, @Nullable Long firstDue) {
        byKey.compute(key, (same, before) -> queue == null || firstDue == null ? null : new Scheduled(queue, firstDue));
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
