package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.Outbox.END_OF_TIME;
import static dev.forebay.outbox.postgres.Values.millis;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.StoredJob;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

record PostgresSelector(PostgresOutbox outbox, PostgresGroups groups, LongSupplier extraMillis)
        implements BatchSelector {
    private static final int MOST_ROWS_SEARCHED = 20_000;
    private static final Long[] NO_ROWS = {};

    @Override
    public BatchSelector withExtraTime(LongSupplier millis) {
        return new PostgresSelector(outbox, groups, millis);
    }

    @Override
    public Future<List<StoredJob>> next(String key, long lastSeq, List<Long> leftOut, int maxRows, long maxBytes) {
        Long[] skipped = leftOut.toArray(Long[]::new);
        return select("select-batch", key, null, true, maxBytes, lastSeq, END_OF_TIME, maxRows, maxRows, skipped);
    }

    @Override
    public Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes) {
        return select("select-batch", key, null, true, maxBytes, lastSeq, dueBy, maxRows, MOST_ROWS_SEARCHED, NO_ROWS);
    }

    @Override
    public Future<List<Integer>> priorities(String key, int most) {
        return outbox.run("priorities", key, most)
                .map(rows -> List.of(Values.only(rows).getArrayOfIntegers("priorities")));
    }

    @Override
    public Future<List<Integer>> prioritiesOfOldest(String key, int rows) {
        return outbox.run("oldest-priority", key, rows)
                .map(found ->
                        found.stream().map(row -> row.getInteger("priority")).toList());
    }

    @Override
    public Future<List<Head>> heads(
            Queue queue, String key, int priority, String afterGroup, long lastSeq, int maxRows) {
        return outbox.run("group-heads", key, priority, afterGroup, lastSeq, maxRows, groups.limitsOf(queue))
                .map(rows -> rows.stream().map(PostgresSelector::headOf).toList());
    }

    @Override
    public Future<List<StoredJob>> inDoubt(String key, int maxRows) {
        return select("select-in-doubt", key, maxRows);
    }

    @Override
    public Future<List<StoredJob>> rows(String key, List<Long> seqs, boolean withData, long maxBytes) {
        Long[] wanted = seqs.toArray(Long[]::new);
        return select("select-batch", key, wanted, withData, maxBytes, 0L, END_OF_TIME, 0, 0, NO_ROWS);
    }

    private Future<List<StoredJob>> select(String statement, @Nullable Object... arguments) {
        long timeout = outbox.timeout() + extraMillis.getAsLong();
        return outbox.runWithin(timeout, statement, arguments).map(PostgresSelector::jobsOf);
    }

    private static Head headOf(Row row) {
        Long seq = row.getLong("head_seq");
        return seq == null
                ? new Head(row.getString("head_group"), null, 0, 0, 0, 0)
                : new Head(
                        row.getString("head_group"),
                        seq,
                        row.getLong("head_turn"),
                        millis(row.getOffsetDateTime("head_arrival")),
                        row.getLong("head_allowance"),
                        row.getInteger("share"));
    }

    /** Every replayed job passes through here, so the columns are looked up once for all the rows. */
    private static List<StoredJob> jobsOf(RowSet<Row> rows) {
        List<String> columns = rows.columnsNames();
        int seq = columns.indexOf("seq");
        int turn = columns.indexOf("turn");
        int jobId = columns.indexOf("job_id");
        int name = columns.indexOf("name");
        int data = columns.indexOf("data");
        int opts = columns.indexOf("opts");
        int arrivedAt = columns.indexOf("arrived_at");
        int eventAt = columns.indexOf("event_at");
        int forced = columns.indexOf("forced");
        int dedupKey = columns.indexOf("dedup_key");
        int dedupUntil = columns.indexOf("dedup_until");
        int split = columns.indexOf("split");
        int skew = columns.indexOf("skew");
        int token = columns.indexOf("token");
        int tokenIndex = columns.indexOf("token_index");
        Map<String, JobOptions> options = new HashMap<>();
        List<StoredJob> jobs = new ArrayList<>(rows.size());
        for (Row row : rows) {
            String key = row.getString(dedupKey);
            Job job = new Job(
                    row.getString(jobId),
                    row.getString(name),
                    row.getBuffer(data).getBytes(),
                    options.computeIfAbsent(row.getString(opts), JobOptions::restore),
                    millis(row.getOffsetDateTime(arrivedAt)),
                    // No maxAge catches up with a forced row.
                    row.getBoolean(forced) ? END_OF_TIME.toEpochMilli() : millis(row.getOffsetDateTime(eventAt)),
                    key == null ? null : new IdempotencyKey(key, millis(row.getOffsetDateTime(dedupUntil))),
                    row.getString(split),
                    row.getLong(skew),
                    null);
            String write = row.getString(token);
            UnconfirmedWrite inDoubt = write == null ? null : new UnconfirmedWrite(write, row.getInteger(tokenIndex));
            jobs.add(new StoredJob(row.getLong(seq), row.getLong(turn), job, inDoubt));
        }
        return jobs;
    }
}
