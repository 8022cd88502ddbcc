package dev.forebay.maintenance;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Periodic;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.RecordsInUse;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.IdempotencyWindows;
import dev.forebay.redis.Receipts;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the receipts, voids and idempotency windows that nothing can ask for any more, and the outbox's idle counters. */
public final class Sweeper {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

    private final Vertx vertx;
    private final QueueRegistry queues;
    private final RedisNodes redis;
    private final Receipts receipts;
    private final IdempotencyWindows keyWindows;
    private final Outbox outbox;
    private final RecordsInUse rows;
    private final long graceMillis;

    Sweeper(Vertx vertx, QueueRegistry queues, RedisLinks links, Outbox outbox, long graceMillis) {
        this.vertx = vertx;
        this.queues = queues;
        this.redis = links.nodes();
        this.receipts = new Receipts(links, graceMillis);
        this.keyWindows = new IdempotencyWindows(links);
        this.outbox = outbox;
        this.rows = outbox.recordsInUse();
        this.graceMillis = graceMillis;
    }

    Future<?> run() {
        // Named queues are always swept, since a gateway that died may have left receipts there.
        Set<Queue> due = new HashSet<>(queues.current().named());
        for (Queue written : redis.mayHaveReceipts()) {
            redis.mayHaveReceipts().remove(written);
            // After a reload, the old settings are only needed for a destination that the queue has left.
            Queue current = queues.find(written.name());
            due.add(current != null && current.hasDestinationOf(written) ? current : written);
        }
        // Other outboxes must hear which windows a queue's rows need, whoever has stored them.
        return outbox.counts()
                .work()
                .onSuccess(found -> found.stream()
                        .map(OutboxCounts.Work::backlog)
                        .filter(Backlog::isForHere)
                        .forEach(backlog -> due.add(requireNonNull(backlog.queue()))))
                .transform(read -> Periodic.inTurn(vertx, due, this::sweep))
                .compose(swept -> outbox.counts().compact())
                .compose(compacted -> outbox.groups().sweep());
    }

    private Future<?> sweep(Queue queue) {
        Future<Boolean> anyLeft = redis.of(queue).fault() == null
                ? sweepReceipts(queue, Receipts.FIRST_PAGE)
                        .compose(receiptsLeft -> sweepWindows(queue).map(windowsLeft -> receiptsLeft || windowsLeft))
                : Future.succeededFuture(redis.watches(queue));
        return anyLeft.onFailure(failure -> LOG.debug(
                        "The receipts of {} were not swept: {}",
                        queue.name(),
                        RedisFault.of(failure).detail()))
                .otherwise(true)
                .onSuccess(again -> {
                    if (again) {
                        redis.mayHaveReceipts().add(queue);
                    }
                });
    }

    /** A window stays while a job that arrived within it may still come. Gives whether any is left. */
    private Future<Boolean> sweepWindows(Queue queue) {
        RedisNode node = redis.of(queue);
        long now = node.now().toEpochMilli();
        return keyWindows
                .areInUse(queue)
                .compose(any -> any
                        ? rows.firstArrival(queue, node.assumedSkew()).compose(first -> {
                            long before = Math.min(now, first) - graceMillis;
                            return sweepWindows(queue, -1, before).compose(done -> keyWindows.noteSwept(queue, before));
                        })
                        : Future.succeededFuture(false));
    }

    private Future<Void> sweepWindows(Queue queue, long after, long before) {
        return keyWindows.ended(queue, after, before).compose(windows -> {
            if (windows.isEmpty()) {
                return Future.succeededFuture();
            }
            return rows.windows(queue, redis.of(queue).assumedSkew(), graceMillis, windows)
                    .compose(needed -> keyWindows.sweep(queue, windows, needed))
                    .compose(swept -> sweepWindows(
                            queue, windows.get(windows.size() - 1).key().until(), before));
        });
    }

    /** Gives whether any receipt is left. */
    private Future<Boolean> sweepReceipts(Queue queue, String cursor) {
        return receipts.scan(queue, cursor)
                .compose(page -> deleteUnnamed(queue, page.overdue()).compose(deleted -> {
                    boolean anyLeft = deleted < page.size();
                    return page.next().equals(Receipts.FIRST_PAGE)
                            ? Future.succeededFuture(anyLeft)
                            : sweepReceipts(queue, page.next()).map(later -> later || anyLeft);
                }));
    }

    private Future<Integer> deleteUnnamed(Queue queue, List<String> overdue) {
        if (overdue.isEmpty()) {
            return Future.succeededFuture(0);
        }
        return rows.tokens(overdue).compose(named -> {
            List<String> unnamed =
                    overdue.stream().filter(token -> !named.contains(token)).toList();
            return receipts.delete(queue, unnamed).map(unnamed.size());
        });
    }
}
