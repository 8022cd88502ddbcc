package dev.forebay.maintenance;

import static java.util.Objects.requireNonNull;

import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.RecordsInUse;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.IdempotencyWindows;
import dev.forebay.redis.Receipts;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the receipts, voids and marks that nothing can ask for any more. Any number of gateways may sweep at once.
 */
public final class Sweeper {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
    private static final long INTERVAL_MILLIS = 5000;

    private final Vertx vertx;
    private final Queues queues;
    private final RedisNodes redis;
    private final Receipts receipts;
    private final IdempotencyWindows marks;
    private final RecordsInUse rows;
    private final OutboxCounts counts;
    private final GroupStore groups;

    public Sweeper(
            Vertx vertx, Queues queues, RedisLinks links, RecordsInUse rows, OutboxCounts counts, GroupStore groups) {
        this.groups = groups;
        this.vertx = vertx;
        this.queues = queues;
        this.redis = links.nodes();
        this.receipts = new Receipts(links);
        this.marks = new IdempotencyWindows(links);
        this.rows = rows;
        this.counts = counts;
    }

    public void start() {
        vertx.setTimer(INTERVAL_MILLIS, id -> {
            // Named queues are always swept, since a gateway that died may have left receipts there.
            Set<Queue> due = new HashSet<>(queues.named());
            due.addAll(redis.mayHoldReceipts());
            Promise<Void> swept = Promise.promise();
            // Other outboxes must hear which marks a queue's rows need, whoever has stored them.
            counts.work()
                    .onSuccess(found -> found.stream()
                            .map(OutboxCounts.Work::backlog)
                            .filter(Backlog::isForHere)
                            .forEach(backlog -> due.add(requireNonNull(backlog.queue()))))
                    .onComplete(read -> sweepEach(due.iterator(), swept));
            swept.future()
                    .compose(done -> counts.compact())
                    .compose(done -> groups.sweep())
                    .onComplete(done -> start());
        });
    }

    private void sweepEach(Iterator<Queue> due, Promise<Void> swept) {
        if (!due.hasNext()) {
            swept.complete();
            return;
        }
        Queue queue = due.next();
        redis.mayHoldReceipts().remove(queue);
        Future<Boolean> sweep = redis.of(queue).fault() == null
                ? sweep(queue, Receipts.FIRST_PAGE)
                        .compose(receiptsLeft -> sweepMarks(queue).map(marksLeft -> receiptsLeft || marksLeft))
                : Future.succeededFuture(true);
        sweep.onComplete(anyLeft -> {
            if (anyLeft.failed()) {
                LOG.debug(
                        "The receipts of {} were not swept: {}",
                        queue.name(),
                        RedisFault.of(anyLeft.cause()).detail());
            }
            if (anyLeft.failed() || anyLeft.result()) {
                redis.mayHoldReceipts().add(queue);
            }
            vertx.runOnContext(next -> sweepEach(due, swept));
        });
    }

    /** A window stays while a job that arrived within it may still come. Gives whether any is left. */
    private Future<Boolean> sweepMarks(Queue queue) {
        RedisNode node = redis.of(queue);
        long now = node.now().toEpochMilli();
        return marks.areInUse(queue)
                .compose(any -> any
                        ? rows.firstArrival(queue.name(), node.assumedSkew()).compose(first -> {
                            long before = Math.min(now, first) - UnconfirmedWrite.RECEIPT_GRACE.toMillis();
                            return sweepMarks(queue, -1, before).compose(done -> marks.noteSwept(queue, before));
                        })
                        : Future.succeededFuture(false));
    }

    private Future<Void> sweepMarks(Queue queue, long after, long before) {
        return marks.ended(queue, after, before).compose(windows -> {
            if (windows.isEmpty()) {
                return Future.succeededFuture();
            }
            return rows.windows(queue.name(), redis.of(queue).assumedSkew(), windows)
                    .compose(needed -> marks.sweep(queue, windows, needed))
                    .compose(swept -> sweepMarks(
                            queue, windows.get(windows.size() - 1).mark().until(), before));
        });
    }

    /** Gives whether any receipt is left. */
    private Future<Boolean> sweep(Queue queue, String cursor) {
        return receipts.scan(queue, cursor)
                .compose(page -> deleteUnnamed(queue, page.overdue()).compose(deleted -> {
                    boolean anyLeft = deleted < page.size();
                    return page.next().equals(Receipts.FIRST_PAGE)
                            ? Future.succeededFuture(anyLeft)
                            : sweep(queue, page.next()).map(later -> later || anyLeft);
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
