package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.redis.IdempotencyWindows;
import dev.forebay.redis.Receipts;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the receipts, void tokens and idempotency windows that nothing can ask for any more, and the outbox's idle counters. */
record Sweeper(Vertx vertx, Services services, RedisLinks links, Outbox outbox, KnownBacklogs backlogs) {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

    Future<?> run() {
        // Named queues are always swept, since a gateway that died may have left receipts there.
        Set<Queue> due = new HashSet<>(services.queues().current().named());
        Set<Queue> writtenTo = links.nodes().mayHaveReceipts();
        for (Queue written : List.copyOf(writtenTo)) {
            writtenTo.remove(written);
            // After a reload, the old settings are only needed for a destination that the queue has left.
            Queue current = services.queues().find(written.name());
            due.add(current != null && current.hasDestinationOf(written) ? current : written);
        }
        // Other outboxes must hear which windows a queue's rows need, whoever has stored them.
        backlogs.all().stream()
                .map(work -> work.backlog().ownQueue())
                .filter(Objects::nonNull)
                .forEach(due::add);
        return Periodic.inTurn(vertx, due, this::sweep)
                .compose(swept -> outbox.counts().compact())
                .compose(compacted -> outbox.groups().sweep());
    }

    private Future<?> sweep(Queue queue) {
        Future<Boolean> anyLeft = links.nodes().of(queue).fault() == null
                ? sweepReceipts(queue, Receipts.FIRST_PAGE)
                        .compose(receiptsLeft -> sweepWindows(queue).map(windowsLeft -> receiptsLeft || windowsLeft))
                : Future.succeededFuture(links.nodes().watches(queue));
        return anyLeft.onFailure(failure ->
                        LOG.debug("The receipts of {} were not swept: {}", queue.name(), RedisFault.describe(failure)))
                .otherwise(true)
                .onSuccess(again -> {
                    if (again) {
                        links.nodes().mayHaveReceipts().add(queue);
                    }
                });
    }

    /** A window stays while a job that arrived within it may still come. Gives whether any is left. */
    private Future<Boolean> sweepWindows(Queue queue) {
        RedisNode node = links.nodes().of(queue);
        long now = node.now().toEpochMilli();
        IdempotencyWindows inRedis = new IdempotencyWindows(links);
        return inRedis.areInUse(queue).compose(any -> {
            // Until its Redis is identified, the backlog whose rows need the windows may pass for another's.
            if (!any || !services.destinations().isIdentified(queue)) {
                return Future.succeededFuture(any);
            }
            return outbox.recordsInUse().firstArrival(queue, node.assumedSkew()).compose(first -> {
                long before = Math.min(now, first) - graceMillis();
                return sweepWindows(inRedis, queue, -1, before).compose(done -> inRedis.noteSwept(queue, before));
            });
        });
    }

    private Future<Void> sweepWindows(IdempotencyWindows inRedis, Queue queue, long after, long before) {
        return inRedis.ended(queue, after, before).compose(windows -> {
            if (windows.isEmpty()) {
                return Future.succeededFuture();
            }
            long last = windows.get(windows.size() - 1).key().until();
            return outbox.recordsInUse()
                    .windows(queue, links.nodes().of(queue).assumedSkew(), graceMillis(), windows)
                    .compose(needed -> inRedis.sweep(queue, windows, needed))
                    .compose(swept -> sweepWindows(inRedis, queue, last, before));
        });
    }

    private long graceMillis() {
        return services.intervals().receiptGrace();
    }

    /** Gives whether any receipt is left. */
    private Future<Boolean> sweepReceipts(Queue queue, String cursor) {
        Receipts receipts = new Receipts(links, graceMillis());
        return receipts.scan(queue, cursor)
                .compose(page -> deleteUnnamed(receipts, queue, page.overdue()).compose(deleted -> {
                    boolean anyLeft = deleted < page.size();
                    return page.next().equals(Receipts.FIRST_PAGE)
                            ? Future.succeededFuture(anyLeft)
                            : sweepReceipts(queue, page.next()).map(later -> later || anyLeft);
                }));
    }

    private Future<Integer> deleteUnnamed(Receipts receipts, Queue queue, List<String> overdue) {
        if (overdue.isEmpty()) {
            return Future.succeededFuture(0);
        }
        return outbox.recordsInUse().tokens(overdue).compose(named -> {
            List<String> unnamed =
                    overdue.stream().filter(token -> !named.contains(token)).toList();
            return receipts.delete(queue, unnamed).map(unnamed.size());
        });
    }
}
