package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes parked and expired rows at the end of their retention. */
final class Purger {
    private static final Logger LOG = LoggerFactory.getLogger(Purger.class);
    private static final String PURGED = "Kept rows deleted at the end of their retention";
    private static final int ROWS_AT_ONCE = 1000;

    private final Vertx vertx;
    private final Services services;
    private final Outbox outbox;
    private boolean behind;

    Purger(Vertx vertx, Services services, Outbox outbox) {
        this.vertx = vertx;
        this.services = services;
        this.outbox = outbox;
    }

    /** Whether the last run has left rows that are due. */
    boolean isBehind() {
        return behind;
    }

    Future<?> run() {
        behind = false;
        return outbox.counts().depths().compose(depths -> Periodic.inTurn(vertx, depths.values(), this::purge));
    }

    private Future<?> purge(OutboxCounts.Depth depth) {
        // Only a gateway that has a queue, with this destination, knows its retention.
        Queue queue = depth.backlog().ownQueue();
        if (queue == null) {
            return Future.succeededFuture();
        }
        return purge(queue, RowState.PARKED, depth.parked(), queue.config().keepParked())
                .compose(done -> purge(
                        queue, RowState.EXPIRED, depth.expired(), queue.config().keepExpired()))
                .onFailure(failure -> LOG.debug("Kept rows were not purged: {}", failure.getMessage()));
    }

    private Future<?> purge(Queue queue, RowState state, long rows, @Nullable Duration retention) {
        if (rows == 0 || retention == null) {
            return Future.succeededFuture();
        }
        return outbox.rows().purge(queue, state, retention, ROWS_AT_ONCE).onSuccess(deleted -> {
            String[] tags = {"queue", queue.config().label(), "state", state.label()};
            services.metrics().counter("forebay.outbox.purged", PURGED, tags).increment(deleted);
            behind |= deleted == ROWS_AT_ONCE;
        });
    }
}
