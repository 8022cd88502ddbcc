package dev.forebay.outbox;

import dev.forebay.job.Reason;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Records each backlog's open batch, and which gateway has its lock. The lock only saves work: the revision and the batch's number keep the replay correct. A {@code key} is a {@link Backlog#key}. */
public interface ReplayLog {
    /** Redis keeps the highest number of each {@code record}, of which each backlog of each outbox has its own. */
    record Batch(long number, String record, List<Long> rows) {}

    /** While the queue is paused, no row after {@code pausedAfter} may be replayed. */
    record Position(
            long revision,
            boolean lockedByAnother,
            @Nullable Batch open,
            @Nullable Long pausedAfter) {
        public long lastSeq() {
            return pausedAfter == null ? Long.MAX_VALUE : pausedAfter;
        }

        public boolean admitsAny() {
            return lastSeq() > 0;
        }
    }

    /** A row that stays, and is no longer in doubt. Without a reason it keeps the one it has. */
    record Kept(long seq, RowState state, @Nullable Reason reason) {}

    Future<Position> read(String key);

    /**
     * Takes the lock and commits a batch. It is empty if the backlog has changed since that revision, so that the rows must be read again. Without a revision it opens in spite of changes, and the rows must be read afterwards. A batch that {@code onlySettles} rows in doubt passes a pause.
     */
    Future<Optional<Batch>> open(
            Queue queue, String key, @Nullable Long revision, boolean onlySettles, List<Long> rows);

    /**
     * Says whether a batch that was found open is durably so. A commit that timed out can be seen before a standby has it,
     * and Redis must keep the results of the batch before, in case a failover opens that one again.
     */
    Future<Boolean> confirm(String key, Batch batch);

    /** Deletes the rows {@code taken}, of which {@code requeued} were no duplicates. Empty if it was closed before. */
    Future<Optional<Position>> close(
            Queue queue, String key, Batch batch, List<Long> taken, int requeued, List<Kept> kept);

    /** Lifts a batch that is still open above the number that Redis has. */
    Future<Void> renumber(String key, Batch batch, long highestInRedis);

    /** Expires rows without asking Redis, where it is certain that they are not there. Gives their number. */
    Future<Integer> expire(String key, Instant happenedBefore, long assumedSkew);

    /** Makes some of the scheduled rows pending. */
    Future<Void> wake(String key, Instant dueBy);

    /** Tells every gateway that the queue's rows wait by policy, and not for a fault. */
    Future<Void> noteHeld(String key);

    Future<Void> renewLock(String key);

    /** Gives up the lock of one backlog, or without a key of all. */
    Future<Void> releaseLock(@Nullable String key);

    /** Moves a page of an unmerged backlog's rows into the queue's own. Gives whether more may be left. */
    Future<Boolean> merge(Backlog unmerged);
}
