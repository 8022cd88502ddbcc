package dev.forebay.maintenance;

import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes parked and expired rows at the end of their retention. Any number of gateways may do so at once. */
public final class Purger {
    private static final Logger LOG = LoggerFactory.getLogger(Purger.class);
    private static final long INTERVAL_MILLIS = 5000;
    private static final long CATCH_UP_MILLIS = 100;
    private static final int ROWS_AT_ONCE = 1000;

    private final Vertx vertx;
    private final Queues queues;
    private final OutboxCounts counts;
    private final OutboxRows rows;
    private final Metrics metrics;
    private boolean behind;

    public Purger(Vertx vertx, Queues queues, OutboxCounts counts, OutboxRows rows, Metrics metrics) {
        this.vertx = vertx;
        this.queues = queues;
        this.counts = counts;
        this.rows = rows;
        this.metrics = metrics;
    }

    public void start() {
        vertx.setTimer(behind ? CATCH_UP_MILLIS : INTERVAL_MILLIS, id -> {
            behind = false;
            counts.depths()
                    .compose(this::purgeEach)
                    .onFailure(failure -> LOG.debug("Kept rows were not purged: {}", failure.getMessage()))
                    .onComplete(done -> start());
        });
    }

    private Future<Void> purgeEach(Map<String, OutboxCounts.Depth> depths) {
        Future<Void> purged = Future.succeededFuture();
        for (Map.Entry<String, OutboxCounts.Depth> entry : depths.entrySet()) {
            // Only a gateway that knows a queue knows its retention.
            Queue queue = queues.find(entry.getKey());
            if (queue != null && entry.getValue().parked() > 0) {
                purged =
                        thenPurge(purged, queue, RowState.PARKED, queue.config().keepParked());
            }
            if (queue != null && entry.getValue().expired() > 0) {
                purged = thenPurge(
                        purged, queue, RowState.EXPIRED, queue.config().keepExpired());
            }
        }
        return purged;
    }

    private Future<Void> thenPurge(Future<Void> earlier, Queue queue, RowState state, @Nullable Duration retention) {
        if (retention == null) {
            return earlier;
        }
        return earlier.compose(done -> rows.purge(queue.name(), state, retention, ROWS_AT_ONCE))
                .onSuccess(deleted -> {
                    metrics.purged(queue.config(), state.label(), deleted);
                    behind |= deleted == ROWS_AT_ONCE;
                })
                .mapEmpty();
    }
}
