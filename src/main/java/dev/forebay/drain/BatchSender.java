package dev.forebay.drain;

import dev.forebay.base.Deadline;
import dev.forebay.job.StoredJob;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.queue.Queue;
import dev.forebay.redis.Replayer;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets one backlog's open batch to Redis, or else finds out for certain what became of it. */
final class BatchSender {
    /** As a ceiling: the batch goes without its data, and adds nothing. */
    static final int SETTLE_ONLY = 0;

    /** So small a batch has failed for its connection and not for its size, so it is first sent once more. */
    private static final long SMALL_BYTES = 16 << 10;

    /** A third of the lease. */
    private static final long RENEW_MILLIS = 650;

    /**
     * @param ceiling of the call that was answered
     * @param failure why the data has not got through, if it has not
     * @param givenUp whether its only row has had its last try
     */
    record Sent(
            Replayer.Result result, int ceiling, @Nullable RedisFault failure, boolean givenUp) {}

    private final Vertx vertx;
    private final Queue queue;
    private final Backlog backlog;
    private final DrainStores stores;
    private final BatchSizer pace;
    private boolean slow;

    BatchSender(Vertx vertx, Queue queue, Backlog backlog, DrainStores stores, BatchSizer pace) {
        this.vertx = vertx;
        this.queue = queue;
        this.backlog = backlog;
        this.stores = stores;
        this.pace = pace;
    }

    /** Whether a batch has been on its way for long. */
    boolean isSlow() {
        return slow;
    }

    Future<Sent> send(ReplayLog.Batch batch, int ceiling, List<StoredJob> rows) {
        // Or another gateway would settle the batch while it is on its way, each time.
        long renewing = vertx.setPeriodic(RENEW_MILLIS, id -> {
            slow = true;
            stores.ledger().renewLock(backlog.key());
        });
        long bytes = rows.stream().mapToLong(row -> row.job().size()).sum();
        return deliver(batch, ceiling, rows, ceiling != SETTLE_ONLY && bytes <= SMALL_BYTES)
                .andThen(done -> {
                    slow = false;
                    vertx.cancelTimer(renewing);
                });
    }

    /** Sends the number alone, since anything more may be what has kept the batch from getting through. */
    Future<Sent> settle(ReplayLog.Batch batch) {
        return settle(batch, List.of()).map(result -> new Sent(result, SETTLE_ONLY, null, false));
    }

    void forget(ReplayLog.Batch closed) {
        stores.redis().forget(queue, stampOf(closed));
    }

    private Future<Sent> deliver(ReplayLog.Batch batch, int ceiling, List<StoredJob> rows, boolean mayResend) {
        long began = Deadline.now();
        return stores.redis()
                .replay(queue, stampOf(batch), ceiling, rows, pace.timeoutFor(rows))
                .map(result -> {
                    pace.arrived(rows, Deadline.now() - began);
                    return new Sent(result, ceiling, null, false);
                })
                .recover(failure -> {
                    RedisFault fault = RedisFault.of(failure);
                    if (!fault.isOfTheTransfer()) {
                        return Future.failedFuture(failure);
                    }
                    return mayResend ? deliver(batch, ceiling, rows, false) : settleAfter(fault, batch, ceiling, rows);
                });
    }

    private Future<Sent> settleAfter(RedisFault failure, ReplayLog.Batch batch, int ceiling, List<StoredJob> rows) {
        pace.failed(rows.size());
        // A row can be parked only on Redis's word that it is not there.
        List<StoredJob> lone = rows.size() == 1 && ceiling != SETTLE_ONLY ? rows : List.of();
        return settle(batch, lone).map(result -> {
            // Redis answers and never got the batch, which no outage explains more than once.
            boolean isLost = result instanceof Replayer.Recorded recorded && !recorded.ranBefore();
            return new Sent(
                    result,
                    SETTLE_ONLY,
                    isLost ? failure : null,
                    isLost && !lone.isEmpty() && pace.strike(lone.get(0)));
        });
    }

    private Future<Replayer.Result> settle(ReplayLog.Batch batch, List<StoredJob> rows) {
        return stores.redis().replay(queue, stampOf(batch), SETTLE_ONLY, rows, pace.timeoutToSettle());
    }

    private Replayer.Stamp stampOf(ReplayLog.Batch batch) {
        return new Replayer.Stamp(batch.record(), batch.number(), backlog.server());
    }
}
