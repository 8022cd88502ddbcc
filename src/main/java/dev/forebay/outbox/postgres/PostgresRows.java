package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;
import static java.util.Objects.requireNonNull;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

record PostgresRows(PostgresOutbox outbox) implements OutboxRows {
    @Override
    public Future<List<Summary>> list(RowFilter filter, RowKey after, int limit) {
        return search("list-rows", filter, after, limit)
                .compose(rows -> outbox.withBacklogs(rows, PostgresRows::summaryOf));
    }

    @Override
    public Future<List<Whole>> read(List<RowKey> keys) {
        Object seqs = column(keys, Long[]::new, RowKey::seq);
        return Future.all(keys.stream().map(key -> outbox.keyOf(key.queue())).toList())
                .compose(backlogs -> outbox.search("read-rows", backlogs.list().toArray(String[]::new), seqs))
                .compose(rows -> outbox.withBacklogs(rows, PostgresRows::wholeOf));
    }

    @Override
    public Future<Boolean> apply(Action action, RowKey row) {
        return outbox.keyOf(row.queue())
                .compose(key -> change(action, action.changes(RowFilter.ALL), key, List.of(row.seq())))
                .map(changed -> changed > 0);
    }

    @Override
    public Future<Page> apply(Action action, RowFilter filter, RowKey after, int limit) {
        List<RowState> states = action.changes(filter);
        return search("select-changeable", filter, after, limit, labels(action.counts()), labels(states))
                .map(Values::only)
                .compose(page -> {
                    String[] queues = page.getArrayOfStrings("queues");
                    Long[] seqs = page.getArrayOfLongs("seqs");
                    long seen = page.getLong("skipped") + seqs.length;
                    Future<RowKey> last = seqs.length == limit
                            ? rowKeyOf(queues[limit - 1], seqs[limit - 1])
                            : Future.succeededFuture();
                    return last.compose(next -> changeByQueue(action, states, queues, seqs)
                            .map(changed -> new Page(changed, seen - changed, next)));
                });
    }

    @Override
    public Future<Integer> purge(Queue queue, RowState state, Duration keptFor, int limit) {
        return outbox.searchOnQueue("purge-rows", queue, state, keptFor, limit).map(RowSet::rowCount);
    }

    /** Runs a statement whose first parameters are a filter and a cursor, as in list-rows.sql. */
    private Future<RowSet<Row>> search(String statement, RowFilter filter, RowKey after, Object... others) {
        Future<String> backlog = filter.queue() == null ? Future.succeededFuture() : outbox.keyOf(filter.queue());
        return backlog.compose(key -> outbox.keyOf(after.queue()).compose(afterKey -> {
            List<@Nullable Object> arguments = new ArrayList<>(Arrays.asList(
                    key, filter.state(), filter.id(), filter.name(), filter.reason(), filter.arrivedBefore()));
            arguments.addAll(List.of(afterKey, after.seq()));
            arguments.addAll(List.of(others));
            return outbox.search(statement, arguments.toArray());
        }));
    }

    private Future<RowKey> rowKeyOf(String key, long seq) {
        return outbox.backlogs(List.of(key))
                .map(backlogs -> new RowKey(requireNonNull(backlogs.get(key)).label(), seq));
    }

    /** Each backlog gets a statement of its own, so that none locks one row of drains while it waits for another. */
    private Future<Integer> changeByQueue(Action action, List<RowState> states, String[] queues, Long[] seqs) {
        Map<String, List<Long>> byQueue = new LinkedHashMap<>();
        for (int i = 0; i < seqs.length; i++) {
            byQueue.computeIfAbsent(queues[i], absent -> new ArrayList<>()).add(seqs[i]);
        }
        Future<Integer> total = Future.succeededFuture(0);
        for (Map.Entry<String, List<Long>> rows : byQueue.entrySet()) {
            total = total.compose(sum ->
                    change(action, states, rows.getKey(), rows.getValue()).map(changed -> sum + changed));
        }
        return total;
    }

    private Future<Integer> change(Action action, List<RowState> states, String key, List<Long> seqs) {
        Long[] rows = seqs.toArray(Long[]::new);
        Future<RowSet<Row>> changed = action == Action.DISCARD
                ? outbox.search("discard-rows", key, rows, labels(states))
                : outbox.search("retry-rows", key, rows, labels(states), action == Action.FORCED_RETRY);
        return changed.map(RowSet::rowCount);
    }

    private static Object labels(List<RowState> states) {
        return column(states, String[]::new, RowState::label);
    }

    private static Whole wholeOf(Backlog backlog, Row row) {
        String data = row.getBuffer("data").toString();
        return new Whole(summaryOf(backlog, row), row.getString("opts"), data, row.getString("error"));
    }

    private static Summary summaryOf(Backlog backlog, Row row) {
        return new Summary(
                new RowKey(backlog.label(), row.getLong("seq")),
                RowState.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
                row.getString("reason"),
                row.getString("job_id"),
                row.getString("name"),
                row.getInteger("bytes"),
                Instant.ofEpochMilli(Values.millis(row.getOffsetDateTime("arrived_at"))),
                row.getBoolean("in_doubt"));
    }
}
