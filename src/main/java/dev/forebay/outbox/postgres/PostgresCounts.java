package dev.forebay.outbox.postgres;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

record PostgresCounts(PostgresOutbox outbox) implements OutboxCounts {
    @Override
    public Future<Map<String, Depth>> depths() {
        return outbox.run("backlogs", Tuple.tuple())
                .compose(rows -> outbox.withBacklogs(rows, PostgresCounts::depthOf))
                .map(depths -> depths.stream()
                        .collect(Collectors.toMap(
                                depth -> depth.backlog().name(), depth -> depth, Depth::plus, TreeMap::new)));
    }

    @Override
    public Future<List<Work>> work() {
        return outbox.run("pending-queues", Tuple.tuple())
                .compose(rows -> outbox.withBacklogs(
                        rows,
                        (backlog, row) -> new Work(
                                backlog,
                                row.getBoolean(1),
                                row.getValue(2) == null ? null : PostgresSelector.millis(row.getOffsetDateTime(2)))));
    }

    @Override
    public Future<Void> compact() {
        return outbox.run("compact-counts", Tuple.tuple()).mapEmpty();
    }

    private static Depth depthOf(Backlog backlog, Row row) {
        return new Depth(
                backlog,
                row.getLong(1),
                row.getLong(2),
                row.getLong(3),
                row.getValue(4) == null ? null : new Head(row.getLong(4), row.getLong(5)),
                row.getBoolean(6),
                row.getLong(7),
                row.getLong(8));
    }
}
