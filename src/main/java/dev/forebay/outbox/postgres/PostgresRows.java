package dev.forebay.outbox.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowFilter;
import dev.forebay.outbox.RowKey;
import dev.forebay.outbox.RowState;
import dev.forebay.outbox.postgres.connection.Postgres;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

record PostgresRows(PostgresOutbox outbox) implements OutboxRows {
    private static final List<RowState> KEPT = List.of(RowState.PARKED, RowState.EXPIRED);

    @Override
    public Future<List<Summary>> list(RowFilter filter, RowKey after, int limit) {
        return argumentsOf(filter, after, limit)
                .compose(arguments -> outbox.run("list-rows", arguments, Postgres.SEARCH_MILLIS))
                .compose(rows -> outbox.withBacklogs(rows, PostgresRows::summary));
    }

    @Override
    public Future<List<Whole>> read(List<RowKey> keys) {
        Long[] seqs = keys.stream().map(RowKey::seq).toArray(Long[]::new);
        return Future.all(keys.stream().map(key -> outbox.keyOf(key.queue())).toList())
                .compose(backlogs -> outbox.run(
                        "read-rows",
                        Tuple.tuple()
                                .addArrayOfString(backlogs.<String>list().toArray(String[]::new))
                                .addArrayOfLong(seqs),
                        Postgres.SEARCH_MILLIS))
                .compose(rows -> outbox.withBacklogs(
                        rows,
                        (backlog, row) -> new Whole(
                                summary(backlog, row),
                                row.getString(9),
                                row.getBuffer(10).toString(),
                                row.getString(11))));
    }

    @Override
    public Future<Boolean> apply(Action action, RowKey row) {
        return outbox.keyOf(row.queue())
                .compose(key -> change(action, statesFor(action), key, List.of(row.seq())))
                .map(changed -> changed > 0);
    }

    @Override
    public Future<Page> apply(Action action, RowFilter filter, RowKey after, int limit) {
        // A row that the drain moves out of the filter's state meanwhile must be spared.
        List<RowState> states = statesFor(action).stream()
                .filter(state -> filter.state() == null || state == filter.state())
                .toList();
        return argumentsOf(filter, after, limit)
                .map(arguments -> arguments
                        .addArrayOfString(labels(action == Action.DISCARD ? List.of(RowState.values()) : KEPT))
                        .addArrayOfString(labels(states)))
                .compose(arguments -> outbox.run("select-changeable", arguments, Postgres.SEARCH_MILLIS))
                .compose(found -> {
                    Row page = found.iterator().next();
                    String[] queues = page.getArrayOfStrings(0);
                    Long[] seqs = page.getArrayOfLongs(1);
                    Future<RowKey> last = seqs.length == limit
                            ? rowKeyOf(queues[limit - 1], seqs[limit - 1])
                            : Future.succeededFuture();
                    return last.compose(next -> changeByQueue(action, states, queues, seqs)
                            .map(changed -> new Page(changed, page.getLong(2) + seqs.length - changed, next)));
                });
    }

    @Override
    public Future<Integer> purge(String queue, RowState state, Duration keptFor, int limit) {
        return outbox.runOnQueue(
                        "purge-rows", Tuple.of(queue, state.label(), keptFor.toMillis(), limit), Postgres.SEARCH_MILLIS)
                .map(RowSet::rowCount);
    }

    private static Summary summary(Backlog backlog, Row row) {
        return new Summary(
                new RowKey(backlog.label(), row.getLong(1)),
                RowState.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getInteger(6),
                Instant.ofEpochMilli(PostgresSelector.millis(row.getOffsetDateTime(7))),
                row.getBoolean(8));
    }

    private Future<RowKey> rowKeyOf(String key, long seq) {
        return outbox.backlogs(List.of(key))
                .map(backlogs -> new RowKey(requireNonNull(backlogs.get(key)).label(), seq));
    }

    /** One statement per queue, so that none holds one drain's row while it waits for another's. */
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

    private Future<Integer> change(Action action, List<RowState> states, String queue, List<Long> seqs) {
        Tuple arguments = Tuple.of(queue, seqs.toArray(Long[]::new), labels(states));
        return (action == Action.DISCARD
                        ? outbox.run("discard-rows", arguments, Postgres.SEARCH_MILLIS)
                        : outbox.run(
                                "retry-rows",
                                arguments.addBoolean(action == Action.FORCED_RETRY),
                                Postgres.SEARCH_MILLIS))
                .map(RowSet::rowCount);
    }

    private static List<RowState> statesFor(Action action) {
        return switch (action) {
            case RETRY -> List.of(RowState.PARKED);
            case FORCED_RETRY -> KEPT;
            case DISCARD -> List.of(RowState.values());
        };
    }

    private static String[] labels(List<RowState> states) {
        return states.stream().map(RowState::label).toArray(String[]::new);
    }

    /** The parameters that list-rows.sql and select-changeable.sql share. */
    private Future<Tuple> argumentsOf(RowFilter filter, RowKey after, int limit) {
        Future<String> backlog = filter.queue() == null ? Future.succeededFuture() : outbox.keyOf(filter.queue());
        return backlog.compose(key -> outbox.keyOf(after.queue())
                .map(afterKey -> Tuple.of(
                        key,
                        filter.state() == null ? null : filter.state().label(),
                        filter.id(),
                        filter.name(),
                        filter.reason(),
                        filter.arrivedBefore() == null
                                ? null
                                : filter.arrivedBefore().atOffset(ZoneOffset.UTC),
                        afterKey,
                        after.seq(),
                        limit)));
    }
}
