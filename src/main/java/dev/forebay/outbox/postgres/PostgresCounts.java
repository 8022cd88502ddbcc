package dev.forebay.outbox.postgres;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;

record PostgresCounts(PostgresOutbox outbox) implements OutboxCounts {
    @Override
    public Future<Map<String, Depth>> depths() {
        return outbox.run("backlogs")
                .compose(rows -> outbox.withBacklogs(rows, PostgresCounts::depthOf))
                .map(Depth::byName);
    }

    @Override
    public Future<List<Work>> work() {
        return outbox.run("pending-queues").compose(rows -> outbox.withBacklogs(rows, PostgresCounts::workOf));
    }

    @Override
    public Future<Void> compact() {
        return outbox.run("compact-counts").mapEmpty();
    }

    private static Work workOf(Backlog backlog, Row row) {
        OffsetDateTime due = row.getOffsetDateTime("first_due");
        return new Work(backlog, row.getBoolean("has_pending"), due == null ? null : Values.millis(due));
    }

    private static Depth depthOf(Backlog backlog, Row row) {
        Long head = row.getLong("head_seq");
        return new Depth(
                backlog,
                row.getLong("pending"),
                row.getLong("parked"),
                row.getLong("expired"),
                head == null ? null : new Head(head, row.getLong("head_age_millis")),
                row.getBoolean("paused"),
                row.getLong("scheduled"),
                row.getLong("held_millis_ago"));
    }
}
