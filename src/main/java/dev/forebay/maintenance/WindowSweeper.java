package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.job.IdempotencyWindow;
import dev.forebay.outbox.RecordsInUse;
import dev.forebay.queue.Queue;
import dev.forebay.redis.IdempotencyWindows;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;

/** One sweep of a queue's idempotency windows. A window stays while a job that arrived within it may still come. */
final class WindowSweeper {
    private final Vertx vertx;
    private final IdempotencyWindows inRedis;
    private final RecordsInUse rows;
    private final Queue queue;
    private final RedisNode node;
    private final long graceMillis;
    private long before;
    private long lastEnd = -1;
    private long position;
    private boolean isComplete;

    WindowSweeper(Vertx vertx, IdempotencyWindows inRedis, RecordsInUse rows, Queue queue, long graceMillis) {
        this.vertx = vertx;
        this.inRedis = inRedis;
        this.rows = rows;
        this.queue = queue;
        this.node = inRedis.links().nodes().of(queue);
        this.graceMillis = graceMillis;
    }

    Future<Void> run() {
        long now = node.now().toEpochMilli();
        return rows.firstArrival(queue, node.assumedSkew())
                .compose(first -> {
                    before = Math.min(now, first) - graceMillis;
                    return Periodic.whileTrue(vertx, this::sweepPage);
                })
                // In this order, a window that another gateway packs meanwhile is seen at least once.
                .compose(swept -> Periodic.whileTrue(vertx, this::sweepPackedPage))
                .compose(swept -> inRedis.noteSwept(queue, before, isComplete));
    }

    private Future<Boolean> sweepPage() {
        return inRedis.ended(queue, lastEnd, before).compose(windows -> {
            if (windows.isEmpty()) {
                return Future.succeededFuture(false);
            }
            lastEnd = windows.get(windows.size() - 1).key().until();
            return sweep(windows).map(true);
        });
    }

    private Future<Boolean> sweepPackedPage() {
        return inRedis.endedPacked(queue, position, before).compose(page -> {
            Long next = page.next();
            position = next == null ? 0 : next;
            isComplete = !page.canWait();
            return sweep(page.windows()).map(next != null);
        });
    }

    private Future<Void> sweep(List<IdempotencyWindow> windows) {
        return windows.isEmpty()
                ? Future.succeededFuture()
                : rows.windows(queue, node.assumedSkew(), graceMillis, windows)
                        .compose(needed -> inRedis.sweep(queue, windows, needed));
    }
}
