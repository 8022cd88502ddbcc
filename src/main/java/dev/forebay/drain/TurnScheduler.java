package dev.forebay.drain;

import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps a drainer for each backlog that has pending rows, and gives them turns in a round, a few at a time. */
final class TurnScheduler {
    static final int PLACES = 4;

    /** A batch that takes long on its way gives up its place, up to this many backlogs at work in all. */
    private static final int MOST_AT_WORK = 16;

    private static final long BUSY_FOR_MILLIS = 1000;

    private final DrainContext drain;
    private final Metrics metrics;
    private final Waker waker;
    private final Map<String, QueueDrainer> drainers = new HashMap<>();
    private final Set<QueueDrainer> inLine = new LinkedHashSet<>();
    private final Map<QueueDrainer, Future<?>> atWork = new HashMap<>();

    /** The drainers whose queue has been changed or removed. They get no further turn. */
    private final Set<QueueDrainer> outdated = new HashSet<>();

    private long busyUntil = Long.MIN_VALUE;
    private boolean stopping;

    TurnScheduler(DrainContext drain, Metrics metrics) {
        this.drain = drain;
        this.metrics = metrics;
        this.waker = new Waker(drain.outbox());
    }

    /** Takes all that a poll has found. Gives whether rows have lately been replayed or woken. */
    boolean update(List<Work> found) {
        Set<String> pending = new HashSet<>();
        for (Work work : found) {
            if (work.hasPending() && work.backlog().isForHere()) {
                pending.add(work.backlog().key());
            }
            QueueDrainer drainer = drainers.get(work.backlog().key());
            if (drainer != null && !drainer.queue.equals(work.backlog().queue())) {
                outdated.add(drainer);
            }
        }
        drainers.entrySet().removeIf(entry -> dropIfDone(entry.getValue(), pending.contains(entry.getKey())));
        found.forEach(this::lineUp);
        giveTurns();
        return drain.now() < busyUntil;
    }

    boolean hasBacklogs() {
        return !drainers.isEmpty();
    }

    /** Lets the turns that are under way end, and then gives up all locks. */
    Future<?> stop() {
        stopping = true;
        return Future.join(List.copyOf(atWork.values()))
                .transform(ended -> drain.outbox().releaseLock(null))
                .otherwiseEmpty();
    }

    private boolean dropIfDone(QueueDrainer drainer, boolean hasPending) {
        if (atWork.containsKey(drainer) || (hasPending && !outdated.contains(drainer))) {
            return false;
        }
        inLine.remove(drainer);
        drainer.finish(!outdated.remove(drainer));
        return true;
    }

    private void lineUp(Work work) {
        Queue queue = work.backlog().ownQueue();
        String key = work.backlog().key();
        // Rows for a destination that this gateway does not have are left to one that does.
        if (queue == null || !queue.has(Feature.DURABLE)) {
            return;
        }
        if (work.firstDue() != null
                && waker.wakeDue(
                        queue, key, work.firstDue(), drain.redis().nodeOf(queue).now())) {
            busyUntil = drain.now() + BUSY_FOR_MILLIS;
        }
        if (work.hasPending()) {
            QueueDrainer drainer = drainers.computeIfAbsent(
                    key, absent -> new QueueDrainer(drain, queue, work.backlog(), metrics.of(queue.config())));
            if (drainer.isDue() && !atWork.containsKey(drainer)) {
                inLine.add(drainer);
            }
        }
    }

    private boolean hasFreePlace() {
        long slow =
                atWork.keySet().stream().filter(QueueDrainer::isSendingSlowly).count();
        return atWork.size() - slow < PLACES && atWork.size() < MOST_AT_WORK;
    }

    private void giveTurns() {
        while (!stopping && hasFreePlace() && !inLine.isEmpty()) {
            QueueDrainer drainer = inLine.iterator().next();
            inLine.remove(drainer);
            Future<Turn> turn = drainer.takeTurn();
            atWork.put(drainer, turn);
            turn.onSuccess(ended -> drain.vertx().runOnContext(later -> endTurn(drainer, ended)));
        }
    }

    private void endTurn(QueueDrainer drainer, Turn turn) {
        atWork.remove(drainer);
        if (turn.goesOn()) {
            busyUntil = drain.now() + BUSY_FOR_MILLIS;
            if (!outdated.contains(drainer)) {
                inLine.add(drainer);
            }
        }
        giveTurns();
    }
}
