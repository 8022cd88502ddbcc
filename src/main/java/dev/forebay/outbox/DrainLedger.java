package dev.forebay.outbox;

import dev.forebay.job.Reason;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Each backlog's lease and open batch. The lease only saves work: the revision and the batch's number keep it right.
 */
public final class DrainLedger {
    /** Redis keeps the highest number of each {@code record}, of which each backlog of each outbox has its own. */
    public record Batch(long number, String record, List<Long> rows) {}

    /** While the queue is paused, no row after {@code pausedAfter} may be replayed. */
    public record Position(
            long revision,
            boolean leasedToAnother,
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
    public record Kept(long seq, RowState state, @Nullable Reason reason) {}

    private final Outbox outbox;
    private final String owner = UUID.randomUUID().toString();

    public DrainLedger(Outbox outbox) {
        this.outbox = outbox;
    }

    public Future<Position> read(String key) {
        return outbox.run("read-drain", Tuple.of(key, owner)).map(rows -> {
            if (rows.size() == 0) {
                return new Position(0, false, null, null);
            }
            Row row = rows.iterator().next();
            Batch open = row.getValue(4) == null
                    ? null
                    : new Batch(row.getLong(2), row.getString(3), List.of(row.getArrayOfLongs(4)));
            return new Position(row.getLong(0), row.getBoolean(1), open, row.getLong(5));
        });
    }

    /**
     * Empty if the queue has changed since that revision, so that the rows must be read again. Without a revision it
     * opens whatever has changed, and the rows must be read afterwards.
     */
    public Future<Optional<Batch>> open(
            Queue queue, String key, @Nullable Long revision, boolean onlySettles, List<Long> rows) {
        String record = ":" + outbox.id() + key.substring(queue.name().length());
        boolean hasLimits = queue.config().release().groups() != null;
        return outbox.run(
                        "open-batch",
                        Tuple.of(key, owner, revision, record, rows.toArray(Long[]::new), hasLimits, onlySettles))
                .map(opened -> opened.stream().findFirst().map(row -> new Batch(row.getLong(0), record, rows)));
    }

    /**
     * Whether a batch that was found open is so for good. A commit that timed out can be seen before a standby has it,
     * and Redis must keep the results of the batch before, in case a failover opens that one again.
     */
    public Future<Boolean> confirm(String key, Batch batch) {
        return outbox.run("confirm-batch", Tuple.of(key, batch.number())).map(rows -> rows.rowCount() == 1);
    }

    /** Empty if another gateway has closed it. */
    public Future<Optional<Position>> close(
            Queue queue, String key, Batch batch, List<Long> taken, int requeued, List<Kept> kept) {
        Tuple arguments = Tuple.of(
                key,
                batch.number(),
                taken.toArray(Long[]::new),
                kept.stream().map(Kept::seq).toArray(Long[]::new),
                kept.stream().map(row -> row.state().label()).toArray(String[]::new),
                kept.stream()
                        .map(row -> row.reason() == null ? null : row.reason().label())
                        .toArray(String[]::new),
                requeued,
                GroupStore.limitsOf(queue));
        return outbox.run("close-batch", arguments)
                .map(closed -> closed.stream()
                        .findFirst()
                        .map(row -> new Position(row.getLong(0), false, null, row.getLong(1))));
    }

    /** Lifts a batch that is still open above the number that Redis holds. */
    public Future<Void> renumber(String key, Batch batch, long highestInRedis) {
        return outbox.run("renumber-batch", Tuple.of(key, batch.number(), highestInRedis))
                .mapEmpty();
    }

    /** Expires rows without asking Redis, where it is certain that they are not there. Gives their number. */
    public Future<Integer> expire(String key, Instant happenedBefore, long assumedSkew) {
        return outbox.run("expire", Tuple.of(key, happenedBefore.atOffset(ZoneOffset.UTC), assumedSkew))
                .map(RowSet::rowCount);
    }

    /** Makes some of the scheduled rows pending. */
    public Future<Void> wake(String key, Instant dueBy) {
        return outbox.run("wake", Tuple.of(key, dueBy.atOffset(ZoneOffset.UTC))).mapEmpty();
    }

    /** Tells every gateway that the queue's rows wait by policy, and not for a fault. */
    public Future<Void> noteHeld(String key) {
        return outbox.run("note-held", Tuple.of(key, owner)).mapEmpty();
    }

    public Future<Void> renew(String key) {
        return outbox.run("renew-lease", Tuple.of(key, owner)).mapEmpty();
    }

    /** Gives up the lease of one queue, or of all. */
    public Future<Void> release(@Nullable String key) {
        return outbox.run("release-leases", Tuple.of(owner, key)).mapEmpty();
    }
}
