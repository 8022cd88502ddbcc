package dev.forebay.outbox;

import dev.forebay.job.StoredJob;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads the rows that a backlog replays next. A {@code key} is a {@link Backlog#key}. */
public interface BatchSelector {
    /**
     * One of the first rows of a group within a priority.
     *
     * @param seq null if the search has found nothing up to this group, and given up
     * @param allowance how many jobs its group may release now
     * @param share the most rows that any group has given
     */
    record Head(String group, @Nullable Long seq, long turn, long arrivedAt, long allowance, int share) {}

    /** Gives a selector whose readings of rows may take that much longer. */
    BatchSelector withExtraTime(LongSupplier millis);

    /** Gives the first rows up to {@code lastSeq}, by priority and then by arrival, except for those left out. */
    Future<List<StoredJob>> next(String key, long lastSeq, List<Long> leftOut, int maxRows, long maxBytes);

    /** As {@link #next}, but leaves out the jobs that are still delayed at that time on Redis's clock. */
    Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes);

    /** Gives the most urgent priorities that have pending rows. */
    Future<List<Integer>> priorities(String key, int most);

    Future<List<Integer>> prioritiesOfOldest(String key, int rows);

    /** Gives the first rows of each group that may release any, going round the groups after {@code afterGroup}. */
    Future<List<Head>> heads(Queue queue, String key, int priority, String afterGroup, long lastSeq, int maxRows);

    /** Gives rows that are in doubt, without their data. */
    Future<List<StoredJob>> inDoubt(String key, int maxRows);

    /** Gives a batch's rows, without their data. */
    default Future<List<StoredJob>> rowsOf(String key, ReplayLog.Batch batch) {
        return rows(key, batch.rows(), false, Long.MAX_VALUE);
    }

    /** Gives those that are still pending, in the order given, as far as they start within {@code maxBytes}. */
    Future<List<StoredJob>> rows(String key, List<Long> seqs, boolean withData, long maxBytes);
}
