package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.job.Reason;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commits batches of any number of queues to the outbox together, and answers each by its own result and deadline. */
final class SharedInsert {
    static final int MAX_ROWS = 1000;

    /** A larger job has an insert to itself. */
    static final long MAX_BYTES = 4 << 20;

    /**
     * @param unanswered the arrivals that are certainly not in the outbox, so that they may still go to either store
     * @param refusal why the outbox has not taken this batch, although it takes others
     */
    record Ending(List<Arrival> unanswered, @Nullable String refusal) {
        private static final Ending ANSWERED = new Ending(List.of(), null);
    }

    private record Batch(
            OutboxWriter.Part part,
            List<Arrival> arrivals,
            Reason obstacle,
            long timeout,
            Promise<OutboxWriter.Result> result) {}

    private final Vertx vertx;
    private final Intakes shared;
    private final int largestJob;
    private final List<Batch> batches = new ArrayList<>();
    private int rows;
    private long bytes;
    private long timeout;

    SharedInsert(Vertx vertx, Intakes shared, int largestJob) {
        this.vertx = vertx;
        this.shared = shared;
        this.largestJob = largestJob;
    }

    boolean isEmpty() {
        return batches.isEmpty();
    }

    boolean hasRoomFor(int jobBytes) {
        return isEmpty() || (rowsLeft() > 0 && jobBytes <= bytesLeft());
    }

    boolean admits(Arrival arrival) {
        return arrival.job.size() <= largestJob;
    }

    int rowsLeft() {
        return MAX_ROWS - rows;
    }

    long bytesLeft() {
        return MAX_BYTES - bytes;
    }

    long bytes() {
        return bytes;
    }

    /** The {@code obstacle} is what keeps the new ones among the arrivals from Redis. */
    Future<Ending> add(Queue queue, List<Arrival> arrivals, Reason obstacle, long maxBacklog) {
        List<OutboxWriter.NewRow> newRows = new ArrayList<>(arrivals.size());
        long earliest = Long.MAX_VALUE;
        for (Arrival arrival : arrivals) {
            newRows.add(arrival.toRow(obstacle));
            earliest = Math.min(earliest, arrival.arrivedAt);
            bytes += arrival.job.size();
        }
        long left = Math.min(shared.insertTimeout, earliest + shared.storeTimeout(queue) - shared.now());
        Batch batch = new Batch(
                new OutboxWriter.Part(queue, newRows, maxBacklog), arrivals, obstacle, left, Promise.promise());
        batches.add(batch);
        rows += arrivals.size();
        timeout = Math.max(timeout, left);
        return batch.result()
                .future()
                .transform(result -> Future.succeededFuture(
                        result.succeeded() ? answer(batch, result.result()) : afterFailure(batch, result.cause())));
    }

    Future<?> send(OutboxWriter outbox) {
        Future<List<OutboxWriter.Result>> results = Future.succeededFuture(batches)
                .compose(all -> outbox.insert(all.stream().map(Batch::part).toList(), timeout))
                .onFailure(this::report);
        for (int i = 0; i < batches.size(); i++) {
            int place = i;
            Batch batch = batches.get(place);
            Future<OutboxWriter.Result> own = results.map(all -> all.get(place));
            // The insert has the time of its freshest batch, so one that has waited long needs a deadline of its own.
            boolean hasWaited = batch.timeout() < shared.insertTimeout;
            (hasWaited ? Deadline.within(vertx, batch.timeout(), own) : own).onComplete(batch.result());
        }
        return results;
    }

    private void report(Throwable cause) {
        shared.services.metrics().outboxWriteFailed();
        // Missing a deadline that was already cut short by waiting says little about Postgres.
        boolean hadLittleTime =
                cause instanceof OutboxFailure late && late.timedOut() && timeout < shared.insertTimeout / 2;
        if (!hadLittleTime) {
            shared.outboxHealth.failed(cause);
        }
    }

    private Ending answer(Batch batch, OutboxWriter.Result result) {
        if (result instanceof OutboxWriter.Refused refused) {
            if (refused.isBusy()) {
                return new Ending(batch.arrivals(), refused.why());
            }
            shared.services.metrics().outboxWriteFailed();
            return new Ending(fail(batch), refused.why());
        }
        acknowledge(batch, (OutboxWriter.Stored) result);
        return Ending.ANSWERED;
    }

    private void acknowledge(Batch batch, OutboxWriter.Stored stored) {
        if (stored.count() > 0) {
            shared.outboxHealth.committed();
        }
        if (batch.part().rows().stream().limit(stored.count()).anyMatch(row -> row.state() == RowState.PENDING)) {
            shared.backlogs.inserted(batch.part().queue().name(), stored.lastSeq());
            shared.onDeferred.run();
        }
        long now = shared.now();
        for (int i = 0; i < batch.arrivals().size(); i++) {
            Arrival arrival = batch.arrivals().get(i);
            if (i >= stored.count()) {
                arrival.fail(Reason.QUEUE_FULL);
            } else if (arrival.state() == Arrival.State.IN_DOUBT
                    && now - arrival.arrivedAt > shared.services.intervals().spillLimit()) {
                // Its receipt may have been swept before the row came to name it.
                arrival.fail(Reason.OUTBOX_UNAVAILABLE);
            } else {
                arrival.acknowledge(batch.obstacle());
            }
        }
    }

    /** Rows that may have been committed may yet be replayed, so their jobs must never go to Redis as well. */
    private static Ending afterFailure(Batch batch, Throwable cause) {
        boolean isUnstored = cause instanceof OutboxFailure failure && !failure.mayHaveCommitted();
        return new Ending(isUnstored ? batch.arrivals() : fail(batch), null);
    }

    /** Gives the arrivals that are left without an answer, which are none. */
    private static List<Arrival> fail(Batch batch) {
        batch.arrivals().forEach(arrival -> arrival.fail(Reason.OUTBOX_UNAVAILABLE, batch.obstacle()));
        return List.of();
    }
}
