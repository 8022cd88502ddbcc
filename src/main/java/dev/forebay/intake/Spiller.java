package dev.forebay.intake;

import dev.forebay.job.Reason;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** Commits arrivals to the outbox, and answers them. */
record Spiller(Intakes shared, OutboxWriter outbox) {
    static final int MAX_ROWS = 1000;
    static final long MAX_BYTES = 4 << 20;

    /** The longest that a job may wait before a write for it starts. */
    long patience(Queue queue) {
        return storeTimeout(queue) - shared.insertTimeout / 4;
    }

    /**
     * Gives back the arrivals that are certainly not in the outbox and have no answer yet: Redis may still take them.
     *
     * @param obstacle what keeps the new ones among them from Redis
     */
    Future<List<Arrival>> store(Queue queue, List<Arrival> arrivals, Reason obstacle, long maxBacklog) {
        boolean up = shared.outboxHealth.isUp();
        long now = shared.now();
        List<Arrival> batch = new ArrayList<>(arrivals.size());
        List<OutboxWriter.NewRow> rows = new ArrayList<>(arrivals.size());
        for (Arrival arrival : arrivals) {
            if (up && now - arrival.arrivedAt <= patience(queue)) {
                batch.add(arrival);
                rows.add(arrival.toRow(obstacle));
            } else {
                arrival.fail(up ? Reason.OVERLOADED : Reason.OUTBOX_UNAVAILABLE);
            }
        }
        if (batch.isEmpty()) {
            return Future.succeededFuture(List.of());
        }
        long timeout = Math.min(shared.insertTimeout, batch.get(0).arrivedAt + storeTimeout(queue) - now);
        return outbox.insert(queue, rows, maxBacklog, timeout).transform(insert -> {
            if (insert.failed()) {
                return Future.succeededFuture(afterFailure(batch, insert.cause(), timeout));
            }
            OutboxWriter.Stored stored = insert.result();
            if (rows.stream().limit(stored.count()).anyMatch(row -> row.state() == RowState.PENDING)) {
                shared.backlogs.inserted(queue.name(), stored.lastSeq());
                shared.onDeferred.run();
            }
            acknowledge(batch, obstacle, stored);
            return Future.succeededFuture(List.of());
        });
    }

    private void acknowledge(List<Arrival> batch, Reason obstacle, OutboxWriter.Stored stored) {
        long now = shared.now();
        for (int i = 0; i < batch.size(); i++) {
            Arrival arrival = batch.get(i);
            if (i >= stored.count()) {
                arrival.fail(Reason.QUEUE_FULL);
            } else if (arrival.state() == Arrival.State.IN_DOUBT
                    && now - arrival.arrivedAt > shared.services.intervals().spillLimit()) {
                // Its receipt may have been swept before the row came to name it.
                arrival.fail(Reason.OUTBOX_UNAVAILABLE);
            } else {
                arrival.acknowledge(obstacle);
            }
        }
    }

    private List<Arrival> afterFailure(List<Arrival> batch, Throwable cause, long timeout) {
        shared.services.metrics().outboxWriteFailed();
        // Missing a deadline that was already cut short by waiting says little about Postgres.
        boolean hadLittleTime =
                cause instanceof OutboxFailure late && late.timedOut() && timeout < shared.insertTimeout / 2;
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

    /** The longest that a job waits for the two stores together. Its queue's own timeout may predate a reload. */
    private long storeTimeout(Queue queue) {
        long longest = shared.services.queues().current().longestRedisTimeout();
        return Math.max(longest, queue.config().redis().timeout().toMillis()) + shared.insertTimeout;
    }
}
