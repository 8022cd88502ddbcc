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
import dev.forebay.queue.ReleaseConfig;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

record PostgresSelector(PostgresOutbox outbox, PostgresGroups groups, LongSupplier extraMillis)
        implements BatchSelector {
    /** How many pages of changes one choice may have to wait for. The next choice goes on from there. */
    private static final int MOST_PAGES = 500;

    @Override
    public BatchSelector withExtraTime(LongSupplier millis) {
        return new PostgresSelector(outbox, groups, millis);
    }

    @Override
    public Future<List<StoredJob>> next(
            Queue queue, String key, long lastSeq, List<Long> leftOut, Instant now, int maxRows, long maxBytes) {
        PostgresGroups.Limits limits = groups.configured(queue);
        String digest = limits == null ? null : limits.digest();
        Long[] skipped = leftOut.toArray(Long[]::new);
        Long[] aging = agingOf(queue, now);
        return choose(0, page -> {
            // The limits can be long, and the outbox nearly always has them.
            String json = limits == null || page == 0 ? null : limits.json();
            return selectBatch(
                    key, true, maxBytes, null, maxRows, flushed(lastSeq), null, skipped, digest, json, aging);
        });
    }

    @Override
    public Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes) {
        return choose(
                0,
                page -> selectBatch(
                        key, true, maxBytes, null, maxRows, flushed(lastSeq), dueBy, null, null, null, null));
    }

    @Override
    public Future<List<StoredJob>> inDoubt(String key, int maxRows) {
        return outbox.runWithin(timeout(), "select-in-doubt", key, maxRows).map(PostgresSelector::jobsOf);
    }

    @Override
    public Future<List<StoredJob>> rows(String key, List<Long> seqs, boolean withData, long maxBytes) {
        Long[] wanted = seqs.toArray(Long[]::new);
        return selectBatch(key, withData, maxBytes, wanted, null, null, null, null, null, null, null)
                .map(PostgresSelector::jobsOf);
    }

    /** Repeats the statement for as long as it only catches up with the backlog's changes. */
    private Future<List<StoredJob>> choose(int page, IntFunction<Future<RowSet<Row>>> statement) {
        return statement.apply(page).compose(rows -> {
            if (rows.size() != 1 || Values.only(rows).getValue("seq") != null) {
                return Future.succeededFuture(jobsOf(rows));
            }
            return page < MOST_PAGES ? choose(page + 1, statement) : Future.succeededFuture(List.of());
        });
    }

    /** Takes all the statement's arguments but the last, which is its timeout. */
    private Future<RowSet<Row>> selectBatch(@Nullable Object... arguments) {
        long timeout = timeout();
        @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
        all[arguments.length] = Long.toString(timeout);
        return outbox.runWithin(timeout, "select-batch", all);
    }

    private long timeout() {
        return outbox.timeout() + extraMillis.getAsLong();
    }

    private static @Nullable Long flushed(long lastSeq) {
        return lastSeq == Long.MAX_VALUE ? null : lastSeq;
    }

    private static Long @Nullable [] agingOf(Queue queue, Instant now) {
        ReleaseConfig.Aging aging = queue.config().release().aging();
        return aging == null
                ? null
                : new Long[] {
                    aging.after().toMillis(), aging.every().toMillis(), (long) aging.step(), now.toEpochMilli()
                };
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
        int concurrency = columns.indexOf("concurrency");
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
                    Job.Diversion.restore(row.getString(split)),
                    row.getLong(skew),
                    null,
                    null);
            String write = row.getString(token);
            UnconfirmedWrite inDoubt = write == null ? null : new UnconfirmedWrite(write, row.getInteger(tokenIndex));
            jobs.add(new StoredJob(row.getLong(seq), row.getLong(turn), job, inDoubt, row.getInteger(concurrency)));
        }
        return jobs;
    }
}
