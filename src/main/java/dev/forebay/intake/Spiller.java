package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Commits arrivals to the outbox, and answers them. */
final class Spiller {
    static final int MAX_ROWS = 1000;
    static final long MAX_BYTES = 4 << 20;

    private final Intakes shared;
    private final OutboxWriter outbox;
    private final long insertTimeout;
    private final long storeTimeout;

    Spiller(Intakes shared, OutboxWriter outbox) {
        this.shared = shared;
        this.outbox = outbox;
        this.insertTimeout = shared.config.postgres().timeout().toMillis();
        this.storeTimeout = shared.config.storeTimeout().toMillis();
    }

    /** The longest that a job may wait before a write for it starts. */
    long patience() {
        return storeTimeout - insertTimeout / 4;
    }

    /**
     * Gives back the arrivals that are certainly not in the outbox and have no answer yet: Redis may still take them.
     *
     * @param verdict for the arrivals that have none of their own
     */
    Future<List<Arrival>> store(Queue queue, List<Arrival> arrivals, Outcome verdict, long maxBacklog) {
        boolean up = shared.outboxHealth.isUp();
        long now = Deadline.now();
        List<Arrival> batch = new ArrayList<>(arrivals.size());
        List<OutboxWriter.NewRow> rows = new ArrayList<>(arrivals.size());
        for (Arrival arrival : arrivals) {
            if (up && now - arrival.arrivedAt <= patience()) {
                batch.add(arrival);
                rows.add(row(queue, arrival, Objects.requireNonNullElse(arrival.verdict, verdict)));
            } else {
                arrival.fail(up ? Reason.OVERLOADED : Reason.OUTBOX_UNAVAILABLE);
            }
        }
        if (batch.isEmpty()) {
            return Future.succeededFuture(List.of());
        }
        long timeout = Math.min(insertTimeout, batch.get(0).arrivedAt + storeTimeout - now);
        return outbox.insert(queue.name(), rows, maxBacklog, timeout).transform(insert -> {
            if (insert.failed()) {
                return Future.succeededFuture(afterFailure(batch, insert.cause(), timeout));
            }
            OutboxWriter.Stored stored = insert.result();
            if (rows.stream().limit(stored.count()).anyMatch(row -> row.state() == RowState.PENDING)) {
                shared.backlogs.inserted(queue.name(), stored.lastSeq());
                shared.onDeferred.run();
            }
            acknowledge(batch, verdict, stored);
            return Future.succeededFuture(List.of());
        });
    }

    private void acknowledge(List<Arrival> batch, Outcome verdict, OutboxWriter.Stored stored) {
        long now = Deadline.now();
        for (int i = 0; i < batch.size(); i++) {
            Arrival arrival = batch.get(i);
            if (i >= stored.count()) {
                arrival.fail(Reason.QUEUE_FULL);
            } else if (arrival.doubt != null && now - arrival.arrivedAt > UnconfirmedWrite.SPILL_LIMIT.toMillis()) {
                arrival.fail(Reason.OUTBOX_UNAVAILABLE);
            } else {
                arrival.answer(Objects.requireNonNullElse(arrival.verdict, verdict));
            }
        }
    }

    private List<Arrival> afterFailure(List<Arrival> batch, Throwable cause, long timeout) {
        shared.metrics.outboxWriteFailed();
        // Missing a deadline that the wait in line had cut short says little about Postgres.
        boolean hadLittleTime = cause instanceof OutboxFailure late && late.timedOut() && timeout < insertTimeout / 2;
        if (!hadLittleTime) {
            shared.outboxHealth.failed(cause);
        }
        if (cause instanceof OutboxFailure failure && !failure.mayHaveCommitted()) {
            return batch;
        }
        // The rows may yet be replayed, so these jobs must never go to Redis as well.
        batch.forEach(arrival -> arrival.fail(Reason.OUTBOX_UNAVAILABLE));
        return List.of();
    }

    private static OutboxWriter.NewRow row(Queue queue, Arrival arrival, Outcome verdict) {
        RowState state = stateFor(verdict);
        // A row in doubt stays pending, since only a replay settles it.
        if (state == RowState.PENDING && arrival.doubt == null && queue.config().holdsBackOnceDeferred(arrival.job)) {
            state = RowState.SCHEDULED;
        }
        return new OutboxWriter.NewRow(arrival.job, state, verdict.reason(), arrival.doubt);
    }

    private static RowState stateFor(Outcome verdict) {
        return switch (verdict.status()) {
            case PARKED -> RowState.PARKED;
            case EXPIRED -> RowState.EXPIRED;
            default -> verdict.reason() == Reason.SCHEDULED ? RowState.SCHEDULED : RowState.PENDING;
        };
    }
}
