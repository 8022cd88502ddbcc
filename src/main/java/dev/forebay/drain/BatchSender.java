package dev.forebay.drain;

import dev.forebay.job.StoredJob;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.ReplayLog.Batch;
import dev.forebay.queue.Queue;
import dev.forebay.redis.ReplayTarget;
import dev.forebay.redis.ReplayTarget.Result;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets one backlog's open batch to Redis, or else finds out for certain what became of it. */
final class BatchSender {
    /** The memory ceiling of a batch that goes without its data, and so adds nothing. */
    static final int SETTLE_ONLY = 0;

    /** So small a batch has failed for its connection and not for its size, so it is first sent once more. */
    private static final long SMALL_BYTES = 16 << 10;

    /** A third of the time that a backlog's lock lasts. */
    private static final long RENEW_MILLIS = 650;

    /**
     * @param ceiling the memory ceiling of the call that was answered
     * @param failure why the data has not got through, if it has not
     * @param givenUp whether its only row has had its last try
     */
    record Sent(Result result, int ceiling, @Nullable RedisFault failure, boolean givenUp) {}

    private final DrainContext drain;
    private final Queue queue;
    private final Backlog backlog;
    private final BatchSizer sizer;
    private boolean slow;
    private @Nullable Batch lastClosed;

    BatchSender(DrainContext drain, Queue queue, Backlog backlog, BatchSizer sizer) {
        this.drain = drain;
        this.queue = queue;
        this.backlog = backlog;
        this.sizer = sizer;
    }

    /** Whether a batch has been on its way for long. */
    boolean isSlow() {
        return slow;
    }

    Future<Sent> send(Batch batch, int ceiling, List<StoredJob> rows) {
        // If the lock lapsed, another gateway would settle a slow batch while it is on its way, on every try.
        long renewing = drain.vertx().setPeriodic(RENEW_MILLIS, id -> {
            slow = true;
            drain.outbox().renewLock(backlog.key());
        });
        long bytes = rows.stream().mapToLong(row -> row.job().size()).sum();
        return deliver(batch, ceiling, rows, ceiling != SETTLE_ONLY && bytes <= SMALL_BYTES)
                .andThen(done -> {
                    slow = false;
                    drain.vertx().cancelTimer(renewing);
                });
    }

    /** Sends the number alone, since anything more may be what has kept the batch from getting through. */
    Future<Sent> settle(Batch batch) {
        return settle(batch, List.of()).map(result -> new Sent(result, SETTLE_ONLY, null, false));
    }

    void closed(Batch batch) {
        lastClosed = batch;
    }

    /** Frees the results that Redis keeps until the next batch, since none follows. */
    void forgetLastClosed() {
        if (lastClosed != null && drain.redis().nodeOf(queue).fault() == null) {
            drain.redis().forget(queue, stampOf(lastClosed));
        }
    }

    private Future<Sent> deliver(Batch batch, int ceiling, List<StoredJob> rows, boolean mayResend) {
        long began = drain.now();
        return drain.redis()
                .replay(queue, stampOf(batch), ceiling, rows, sizer.timeoutFor(rows))
                .map(result -> {
                    sizer.arrived(rows, drain.now() - began);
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

    private Future<Sent> settleAfter(RedisFault failure, Batch batch, int ceiling, List<StoredJob> rows) {
        sizer.failed(rows.size());
        // A row can be parked only on Redis's word that it is not there.
        List<StoredJob> lone = rows.size() == 1 && ceiling != SETTLE_ONLY ? rows : List.of();
        return settle(batch, lone).map(result -> {
            // Redis answers, yet never got the batch. If that keeps happening, the batch is to blame and no outage.
            boolean isLost = result instanceof ReplayTarget.Recorded recorded && !recorded.ranBefore();
            boolean givenUp = isLost && !lone.isEmpty() && sizer.strike(lone.get(0));
            return new Sent(result, SETTLE_ONLY, isLost ? failure : null, givenUp);
        });
    }

    private Future<Result> settle(Batch batch, List<StoredJob> rows) {
        return drain.redis().replay(queue, stampOf(batch), SETTLE_ONLY, rows, sizer.timeoutToSettle());
    }

    private ReplayTarget.Stamp stampOf(Batch batch) {
        return new ReplayTarget.Stamp(batch.record(), batch.number(), backlog.server());
    }
}
