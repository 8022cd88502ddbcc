package dev.forebay.outbox;

import dev.forebay.job.StoredJob;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.function.LongSupplier;

/** Reads the rows that a backlog replays next. A {@code key} is a {@link Backlog#key}. */
public interface BatchSelector {
    /** Gives a selector whose readings of rows may take that much longer. */
    BatchSelector withExtraTime(LongSupplier millis);

    /**
     * Gives the first rows up to {@code lastSeq}, except for those left out: by priority, as aging has raised it by
     * {@code now} on Redis's clock; then group by group in turn, within each one's limit; then by the priority within
     * the group, and by arrival. A group has had its turn once its first row is deleted. The work does not grow with
     * the groups that cannot move, nor with the rows that have gone.
     */
    Future<List<StoredJob>> next(
            Queue queue, String key, long lastSeq, List<Long> leftOut, Instant now, int maxRows, long maxBytes);

    /** As {@link #next} without groups or aging, but leaves out the jobs that are still delayed at that time. */
    Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes);

    /** Gives rows that are in doubt, without their data. */
    Future<List<StoredJob>> inDoubt(String key, int maxRows);

    /** Gives a batch's rows, without their data. */
    default Future<List<StoredJob>> rowsOf(String key, ReplayLog.Batch batch) {
        return rows(key, batch.rows(), false, Long.MAX_VALUE);
    }

    /** Gives those that are still pending, in the order given, as far as they start within {@code maxBytes}. */
    Future<List<StoredJob>> rows(String key, List<Long> seqs, boolean withData, long maxBytes);
}
