package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.base.Rota;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Subject;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes parked and expired rows at the end of their retention. */
final class Purger {
    private static final Logger LOG = LoggerFactory.getLogger(Purger.class);
    private static final String PURGED = "Kept rows deleted at the end of their retention";
    private static final int ROWS_AT_ONCE = 1000;
    private static final int BACKLOGS_PER_RUN = 50;

    private final Vertx vertx;
    private final Services services;
    private final OutboxRows rows;
    private final Rota<Work> withKeptRows;
    private final Set<Work> behind = new HashSet<>();

    Purger(Vertx vertx, Services services, OutboxRows rows, KnownBacklogs backlogs) {
        this.vertx = vertx;
        this.services = services;
        this.rows = rows;
        this.withKeptRows = new Rota<>(() -> backlogs.all().stream()
                .filter(work -> work.hasParked() || work.hasExpired())
                .toList());
    }

    /** Whether the last run has left rows that are due. */
    boolean isBehind() {
        return !behind.isEmpty();
    }

    Future<?> run() {
        Set<Work> due = new HashSet<>(behind);
        behind.clear();
        due.addAll(withKeptRows.next(BACKLOGS_PER_RUN));
        return Periodic.inTurn(vertx, due, this::purge);
    }

    private Future<?> purge(Work work) {
        // Only a gateway that has a queue, with this destination, knows its retention. A reload may have changed both.
        Queue found = work.backlog().ownQueue();
        Queue queue = found == null ? null : services.queues().find(found.name());
        if (found == null || queue == null || !queue.hasDestinationOf(found)) {
            return Future.succeededFuture();
        }
        Duration keepParked = work.hasParked() ? queue.config().keepParked() : null;
        Duration keepExpired = work.hasExpired() ? queue.config().keepExpired() : null;
        return purge(work, queue, RowState.PARKED, keepParked)
                .compose(done -> purge(work, queue, RowState.EXPIRED, keepExpired))
                .onFailure(failure -> LOG.debug("Kept rows were not purged: {}", failure.getMessage()));
    }

    private Future<?> purge(Work work, Queue queue, RowState state, @Nullable Duration retention) {
        if (retention == null) {
            return Future.succeededFuture();
        }
        return rows.purge(queue, state, retention, ROWS_AT_ONCE).onSuccess(deleted -> {
            String[] tags = {"queue", queue.config().label(), "state", state.label()};
            services.metrics().counter("forebay.outbox.purged", PURGED, tags).increment(deleted);
            if (deleted > 0) {
                services.metrics()
                        .incidents()
                        .note(Incidents.Kind.ROWS_PURGED, state.label(), Subject.queue(queue.name()), "", deleted);
            }
            if (deleted == ROWS_AT_ONCE) {
                behind.add(work);
            }
        });
    }
}
