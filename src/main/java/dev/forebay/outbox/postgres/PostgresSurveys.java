package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.Surveys;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

record PostgresSurveys(PostgresOutbox outbox, String owner) implements Surveys {
    @Override
    public Future<Map<String, Chores>> chores(List<String> keys, Map<String, Long> assumedSkews) {
        return outbox.search("surveys/chores", texts(keys), column(keys, Long[]::new, assumedSkews::get))
                .map(rows -> byKey(rows, row -> {
                    OffsetDateTime event = row.getOffsetDateTime("first_event");
                    return new Chores(row.getBoolean("is_unsettled"), event == null ? null : event.toInstant());
                }));
    }

    @Override
    public Future<Map<String, Delays>> delays(List<String> keys) {
        return outbox.run("surveys/delays", texts(keys), owner)
                .map(rows ->
                        byKey(rows, row -> new Delays(row.getLong("locked_millis"), row.getLong("limited_millis"))));
    }

    @Override
    public Future<Void> vouch(String witness, List<String> added, List<String> withdrawn) {
        return outbox.run("surveys/vouch", witness, texts(added), texts(withdrawn))
                .mapEmpty();
    }

    @Override
    public Future<Map<String, SortedMap<Integer, Long>>> priorities(List<String> keys) {
        return outbox.search("surveys/priorities", texts(keys), DeferredJobs.MOST_PRIORITIES)
                .map(rows -> rows.stream()
                        .collect(groupingBy(
                                row -> row.getString("queue"),
                                toMap(
                                        row -> row.getInteger("priority"),
                                        row -> row.getLong("jobs"),
                                        Long::sum,
                                        TreeMap::new))));
    }

    private static Object texts(List<String> keys) {
        return keys.toArray(String[]::new);
    }

    private static <T> Map<String, T> byKey(RowSet<Row> rows, Function<Row, T> reader) {
        return rows.stream().collect(toMap(row -> row.getString("queue"), reader));
    }
}
