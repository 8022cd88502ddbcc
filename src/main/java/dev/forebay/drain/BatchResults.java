package dev.forebay.drain;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.Job;
import dev.forebay.job.Reason;
import dev.forebay.job.StoredJob;
import dev.forebay.outbox.ReplayLog.Kept;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.redis.ReplayTarget.Recorded;
import dev.forebay.redis.WriteResult;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Redis's answer to a batch means for its rows, and for the turn. */
final class BatchResults {
    final List<Long> taken = new ArrayList<>();
    final List<Kept> kept = new ArrayList<>();
    final List<Job> requeued = new ArrayList<>();

    /** Why the batch has failed, unless that is for want of room or the whole server's fault. */
    final @Nullable RedisFault failure;

    private final BatchSender.Sent sent;
    private boolean anyLeft;
    private boolean anyHeld;

    BatchResults(Queue queue, RedisNode node, List<StoredJob> rows, BatchSender.Sent sent) {
        Recorded recorded = (Recorded) sent.result();
        RedisFault fault = recorded.fault();
        this.sent = sent;
        this.failure = fault != null && fault.isOfTheQueue() ? fault : sent.failure();
        // A job of over half of Redis's memory would wait for room for ever. It can fill Redis just by being sent.
        long limit = node.memory().limit();
        long largestJob =
                limit > 0 && (fault == null || fault.reason() == Reason.REDIS_OOM) ? limit / 2 : Long.MAX_VALUE;
        for (StoredJob row : rows) {
            WriteResult result = recorded.results().get(row.seq());
            if (result == WriteResult.HELD && canBeScheduled(queue, node, row.job())) {
                kept.add(new Kept(row.seq(), RowState.SCHEDULED, null));
            } else if (result != null) {
                add(row, result, largestJob);
            }
        }
    }

    Turn turn() {
        if (failure != null) {
            return Turn.FAILED;
        }
        if (changesAnyRow() || sent.ceiling() == BatchSender.SETTLE_ONLY) {
            return Turn.CLOSED;
        }
        return anyHeld && !anyLeft ? Turn.HELD : Turn.NO_MEMORY;
    }

    boolean changesAnyRow() {
        return !taken.isEmpty() || !kept.isEmpty();
    }

    /** Whether rows were left over that a higher ceiling might have let in. */
    boolean needsHeadroom() {
        return anyLeft && sent.ceiling() < RedisConfig.HEADROOM_LIMIT;
    }

    int keptAs(RowState state) {
        return (int) kept.stream().filter(row -> row.state() == state).count();
    }

    /** A delayed job that Redis has no place for would block the backlog until it is due. */
    private static boolean canBeScheduled(Queue queue, RedisNode node, Job job) {
        Duration horizon = queue.config().release().holdDelaysOver();
        return horizon != null
                && job.options().delay() > 0
                && job.releaseAt() > node.now().plus(horizon).toEpochMilli();
    }

    private void add(StoredJob row, WriteResult result, long largestJob) {
        switch (result) {
            case ENQUEUED -> {
                taken.add(row.seq());
                requeued.add(row.job());
            }
            case DUPLICATE, ALREADY_TAKEN -> taken.add(row.seq());
            case EXPIRED -> kept.add(new Kept(row.seq(), RowState.EXPIRED, null));
            case WRONG_KEY_TYPE -> park(row, Reason.WRONG_KEY_TYPE);
            case TOO_MANY_PRIORITIES -> park(row, Reason.TOO_MANY_PRIORITIES);
            case UNKNOWN_GROUP -> park(row, Reason.UNKNOWN_GROUP);
            case FLOW_REFUSED -> park(row, Reason.FLOW_REFUSED);
            case HELD -> {
                anyHeld = true;
                endDoubt(row);
            }
            case NOT_TAKEN -> {
                if (sent.givenUp() || row.job().weight() > largestJob) {
                    park(row, sent.givenUp() ? Reason.UNDELIVERABLE : Reason.JOB_TOO_LARGE);
                    return;
                }
                anyLeft = true;
                endDoubt(row);
            }
        }
    }

    private void endDoubt(StoredJob row) {
        if (row.unconfirmed() != null) {
            kept.add(new Kept(row.seq(), RowState.PENDING, null));
        }
    }

    private void park(StoredJob row, Reason reason) {
        kept.add(new Kept(row.seq(), RowState.PARKED, reason));
    }
}
