package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;
import static java.util.Objects.requireNonNull;

import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

record PostgresRows(PostgresOutbox outbox) implements OutboxRows {
    @Override
    public Future<List<Summary>> list(RowFilter filter, RowKey after, int limit) {
        return searchAfter("list-rows", filter, after, limit)
                .compose(rows -> outbox.withBacklogs(rows, PostgresRows::summaryOf));
    }

    @Override
    public Future<List<Whole>> read(List<RowKey> keys) {
        return readRows(
                keys,
                true,
                (backlog, row) ->
                        new Whole(detailsOf(backlog, row), row.getBuffer("data").toString()));
    }

    @Override
    public Future<List<Details>> describe(List<RowKey> keys) {
        return readRows(keys, false, PostgresRows::detailsOf);
    }

    @Override
    public Future<Count> count(RowFilter filter) {
        return search("count-rows", filter, List.of()).map(Values::only).map(row -> {
            OffsetDateTime latest = row.getOffsetDateTime("latest");
            return new Count(row.getLong("rows"), latest == null ? null : latest.toInstant());
        });
    }

    @Override
    public Future<Selection> select(Action action, RowFilter filter, RowKey after, int limit) {
        Object changed = labels(action.changes(filter.state()));
        return searchAfter("select-changeable", filter, after, limit, labels(action.counts()), changed)
                .map(Values::only)
                .compose(page -> {
                    String[] queues = page.getArrayOfStrings("queues");
                    Long[] seqs = page.getArrayOfLongs("seqs");
                    return outbox.backlogs(List.of(queues)).map(backlogs -> {
                        List<RowKey> rows = IntStream.range(0, seqs.length)
                                .mapToObj(i -> new RowKey(
                                        requireNonNull(backlogs.get(queues[i])).label(), seqs[i]))
                                .toList();
                        return new Selection(
                                rows, page.getLong("skipped"), rows.size() == limit ? rows.get(limit - 1) : null);
                    });
                });
    }

    @Override
    public Future<Integer> apply(Action action, List<RowState> states, List<RowKey> keys) {
        return changeByBacklog(
                keys,
                (backlog, rows) -> action == Action.DISCARD
                        ? outbox.search("discard-rows", backlog, seqsOf(rows), labels(states))
                        : outbox.search(
                                "retry-rows", backlog, seqsOf(rows), labels(states), action == Action.FORCED_RETRY));
    }

    @Override
    public Future<Integer> retryAs(Action action, List<RowState> states, Map<RowKey, Routed> routed) {
        return changeByBacklog(routed.keySet(), (backlog, rows) -> {
            List<Job> jobs = rows.stream()
                    .map(row -> requireNonNull(routed.get(row)).job())
                    .toList();
            return outbox.search(
                    "retry-rows-as",
                    backlog,
                    seqsOf(rows),
                    labels(states),
                    action == Action.FORCED_RETRY,
                    column(jobs, String[]::new, Job::id),
                    column(jobs, String[]::new, Job::name),
                    column(jobs, Buffer[]::new, PostgresWriter::bodyOf),
                    column(jobs, String[]::new, job -> job.options().json()),
                    column(jobs, Integer[]::new, job -> job.options().priority()),
                    column(jobs, String[]::new, job -> job.options().group()),
                    column(jobs, Integer[]::new, job -> job.options().groupPriority()),
                    column(jobs, Long[]::new, Job::releaseAt));
        });
    }

    @Override
    public Future<Integer> replaceErrors(Map<RowKey, String> errors) {
        return changeByBacklog(
                errors.keySet(),
                (backlog, rows) -> outbox.search(
                        "replace-errors", backlog, seqsOf(rows), column(rows, String[]::new, errors::get)));
    }

    @Override
    public Future<Integer> purge(Queue queue, RowState state, Duration keptFor, int limit) {
        return outbox.searchOnQueue("purge-rows", queue, state, keptFor, limit).map(RowSet::rowCount);
    }

    /** Runs a statement whose first parameters are a filter and a cursor, as in list-rows.sql. */
    private Future<RowSet<Row>> searchAfter(String statement, RowFilter filter, RowKey after, Object... others) {
        return outbox.keyOf(after.queue())
                .compose(key -> search(
                        statement,
                        filter,
                        Stream.concat(Stream.of(key, after.seq()), Stream.of(others))
                                .toList()));
    }

    private Future<RowSet<Row>> search(String statement, RowFilter filter, List<Object> others) {
        Future<String> backlog = filter.queue() == null ? Future.succeededFuture() : outbox.keyOf(filter.queue());
        return backlog.compose(key -> {
            List<@Nullable Object> arguments = new ArrayList<>(Arrays.asList(
                    key,
                    filter.state(),
                    filter.id(),
                    filter.name(),
                    filter.reason(),
                    filter.arrivedBefore(),
                    filter.asOf(),
                    filter.tenant(),
                    filter.group()));
            arguments.addAll(others);
            return outbox.search(statement, arguments.toArray());
        });
    }

    private <T> Future<List<T>> readRows(List<RowKey> keys, boolean withData, BiFunction<Backlog, Row, T> reader) {
        Object seqs = seqsOf(keys);
        return Future.all(keys.stream().map(key -> outbox.keyOf(key.queue())).toList())
                .compose(backlogs -> outbox.search("read-rows", backlogs.list().toArray(String[]::new), seqs, withData))
                .compose(rows -> outbox.withBacklogs(rows, reader));
    }

    /** Each backlog gets a statement of its own, so that none locks one row of drains while it waits for another. */
    private Future<Integer> changeByBacklog(
            Collection<RowKey> keys, BiFunction<String, List<RowKey>, Future<RowSet<Row>>> statement) {
        Map<String, List<RowKey>> byQueue = keys.stream().collect(Collectors.groupingBy(RowKey::queue));
        Future<Integer> total = Future.succeededFuture(0);
        for (Map.Entry<String, List<RowKey>> rows : byQueue.entrySet()) {
            total = total.compose(sum -> outbox.keyOf(rows.getKey())
                    .compose(backlog -> statement.apply(backlog, rows.getValue()))
                    .map(changed -> sum + changed.rowCount()));
        }
        return total;
    }

    private static Object seqsOf(List<RowKey> keys) {
        return column(keys, Long[]::new, RowKey::seq);
    }

    private static Object labels(List<RowState> states) {
        return column(states, String[]::new, RowState::label);
    }

    private static Details detailsOf(Backlog backlog, Row row) {
        return new Details(
                summaryOf(backlog, row),
                backlog.ownQueue(),
                JobOptions.restore(row.getString("opts")),
                timeIn(row, "event_at"),
                row.getLong("skew"),
                timeIn(row, "stored_at"),
                row.getString("error"));
    }

    private static Instant timeIn(Row row, String column) {
        return Instant.ofEpochMilli(Values.millis(row.getOffsetDateTime(column)));
    }

    private static Summary summaryOf(Backlog backlog, Row row) {
        return new Summary(
                new RowKey(backlog.label(), row.getLong("seq")),
                RowState.of(row.getString("state")),
                row.getString("reason"),
                row.getString("job_id"),
                row.getString("name"),
                row.getString("tenant"),
                row.getString("group_id"),
                row.getInteger("bytes"),
                timeIn(row, "arrived_at"),
                row.getBoolean("in_doubt"));
    }
}
