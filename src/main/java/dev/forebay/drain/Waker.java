package dev.forebay.drain;

import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.queue.Queue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** Makes scheduled rows pending when their time comes. Any number of gateways may do so at once. */
final class Waker {
    private final ReplayLog outbox;
    private final Set<String> atWork = new HashSet<>();

    Waker(ReplayLog outbox) {
        this.outbox = outbox;
    }

    /** Gives whether any row is due. If waking it fails, the drain's next poll finds it again. */
    boolean wakeDue(Queue queue, String key, long firstDue, Instant now) {
        Duration horizon = queue.config().wakingHorizon();
        Instant dueBy = horizon == null ? Outbox.END_OF_TIME : now.plus(horizon);
        boolean isDue = firstDue <= dueBy.toEpochMilli();
        if (isDue && atWork.add(key)) {
            outbox.wake(key, dueBy).onComplete(done -> atWork.remove(key));
        }
        return isDue;
    }
}
