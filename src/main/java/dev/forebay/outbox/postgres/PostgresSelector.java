package dev.forebay.outbox.postgres;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.StoredJob;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.ReplayLog;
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

record PostgresSelector(PostgresOutbox outbox, LongSupplier extraMillis) implements BatchSelector {
    private static final OffsetDateTime END_OF_TIME = OffsetDateTime.of(9999, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC);
    private static final int MOST_ROWS_SEARCHED = 20_000;
    private static final Long[] NO_ROWS = {};

    @Override
    public BatchSelector withExtraTime(LongSupplier millis) {
        return new PostgresSelector(outbox, millis);
    }

    @Override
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

    @Override
    public Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes) {
        OffsetDateTime now = dueBy.atOffset(ZoneOffset.UTC);
        return select(
                "select-batch",
                Tuple.of(key, null, true, maxBytes, lastSeq, now, maxRows, MOST_ROWS_SEARCHED, NO_ROWS));
    }

    @Override
    public Future<List<Integer>> priorities(String key, int most) {
        return outbox.run("priorities", Tuple.of(key, most))
                .map(rows -> List.of(rows.iterator().next().getArrayOfIntegers(0)));
    }

    @Override
    public Future<List<Integer>> prioritiesOfOldest(String key, int rows) {
        return outbox.run("oldest-priority", Tuple.of(key, rows))
                .map(found -> found.stream().map(row -> row.getInteger(0)).toList());
    }

    @Override
    public Future<List<Head>> heads(
            Queue queue, String key, int priority, String afterGroup, long lastSeq, int maxRows) {
        return outbox.run(
                        "group-heads",
                        Tuple.of(key, priority, afterGroup, lastSeq, maxRows, PostgresGroups.limitsOf(queue)))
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

    @Override
    public Future<List<StoredJob>> inDoubt(String key, int maxRows) {
        return select("select-in-doubt", Tuple.of(key, maxRows));
    }

    @Override
    public Future<List<StoredJob>> rowsOf(String key, ReplayLog.Batch batch) {
        return rows(key, batch.rows(), false, Long.MAX_VALUE);
    }

    @Override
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
