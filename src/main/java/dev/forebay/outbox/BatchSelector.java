package dev.forebay.outbox;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.StoredJob;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads the rows that a backlog replays next. It takes the backlog's key. */
public final class BatchSelector {
    private static final OffsetDateTime END_OF_TIME = OffsetDateTime.of(9999, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC);

    private static final int MOST_ROWS_SEARCHED = 20_000;
    private static final Long[] NO_ROWS = {};

    /**
     * One of the first rows of a group within a priority.
     *
     * @param seq null if the search has found nothing up to this group, and given up
     * @param allowance how many jobs its group may release now
     * @param share the most rows that any group has given
     */
    public record Head(String group, @Nullable Long seq, long turn, long arrivedAt, long allowance, int share) {}

    private final Outbox outbox;
    private final LongSupplier extraMillis;

    public BatchSelector(Outbox outbox) {
        this(outbox, () -> 0);
    }

    private BatchSelector(Outbox outbox, LongSupplier extraMillis) {
        this.outbox = outbox;
        this.extraMillis = extraMillis;
    }

    /** One whose readings of rows may take that much longer. */
    public BatchSelector withExtraTime(LongSupplier millis) {
        return new BatchSelector(outbox, millis);
    }

    /** By priority and then by arrival, of the rows up to {@code lastSeq} but for those left out. */
    public Future<List<StoredJob>> next(String key, long lastSeq, List<Long> leftOut, int maxRows, long maxBytes) {
        return select(
                "select-batch",
                Tuple.of(
                        key,
                        null,
                        true,
                        maxBytes,
                        lastSeq,
                        END_OF_TIME,
                        maxRows,
                        maxRows,
                        leftOut.toArray(Long[]::new)));
    }

    /** Leaves out jobs that are still delayed at that time on Redis's clock. */
    public Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes) {
        OffsetDateTime now = dueBy.atOffset(ZoneOffset.UTC);
        return select(
                "select-batch",
                Tuple.of(key, null, true, maxBytes, lastSeq, now, maxRows, MOST_ROWS_SEARCHED, NO_ROWS));
    }

    /** The most urgent that have pending rows. */
    public Future<List<Integer>> priorities(String key, int most) {
        return outbox.run("priorities", Tuple.of(key, most))
                .map(rows -> List.of(rows.iterator().next().getArrayOfIntegers(0)));
    }

    public Future<List<Integer>> prioritiesOfOldest(String key, int rows) {
        return outbox.run("oldest-priority", Tuple.of(key, rows))
                .map(found -> found.stream().map(row -> row.getInteger(0)).toList());
    }

    /** Group by group, in their turn. */
    public Future<List<Head>> heads(
            Queue queue, String key, int priority, String afterGroup, long lastSeq, int maxRows) {
        return outbox.run(
                        "group-heads",
                        Tuple.of(key, priority, afterGroup, lastSeq, maxRows, GroupStore.limitsOf(queue)))
                .map(rows -> rows.stream()
                        .map(row -> row.getValue(1) == null
                                ? new Head(row.getString(0), null, 0, 0, 0, 0)
                                : new Head(
                                        row.getString(0),
                                        row.getLong(1),
                                        row.getLong(2),
                                        millis(row.getOffsetDateTime(3)),
                                        row.getLong(4),
                                        row.getInteger(5)))
                        .toList());
    }

    /** Without their data. */
    public Future<List<StoredJob>> inDoubt(String key, int maxRows) {
        return select("select-in-doubt", Tuple.of(key, maxRows));
    }

    /** Without their data. */
    public Future<List<StoredJob>> rowsOf(String key, DrainLedger.Batch batch) {
        return rows(key, batch.rows(), false, Long.MAX_VALUE);
    }

    /** In the order given, as far as they start within {@code maxBytes}. */
    public Future<List<StoredJob>> rows(String key, List<Long> seqs, boolean withData, long maxBytes) {
        return select(
                "select-batch",
                Tuple.of(key, seqs.toArray(Long[]::new), withData, maxBytes, 0L, END_OF_TIME, 0, 0, NO_ROWS));
    }

    private Future<List<StoredJob>> select(String statement, Tuple arguments) {
        return outbox.run(statement, arguments, outbox.timeout() + extraMillis.getAsLong())
                .map(rows -> {
                    Map<String, JobOptions> options = new HashMap<>();
                    List<StoredJob> jobs = new ArrayList<>(rows.size());
                    for (Row row : rows) {
                        Job job = new Job(
                                row.getString(1),
                                row.getString(2),
                                row.getBuffer(3).getBytes(),
                                options.computeIfAbsent(row.getString(4), JobOptions::restore),
                                millis(row.getOffsetDateTime(5)),
                                // No maxAge catches up with a forced row.
                                millis(row.getBoolean(11) ? END_OF_TIME : row.getOffsetDateTime(6)),
                                row.getString(9) == null
                                        ? null
                                        : new IdempotencyKey(row.getString(9), millis(row.getOffsetDateTime(10))),
                                row.getString(12),
                                row.getLong(14),
                                null);
                        String token = row.getString(7);
                        jobs.add(new StoredJob(
                                row.getLong(0),
                                row.getLong(13),
                                job,
                                token == null ? null : new UnconfirmedWrite(token, row.getInteger(8))));
                    }
                    return jobs;
                });
    }

    /** Rounds, since the time went in as a floating-point number. */
    static long millis(OffsetDateTime time) {
        return time.toInstant().plusNanos(500_000).toEpochMilli();
    }
}
