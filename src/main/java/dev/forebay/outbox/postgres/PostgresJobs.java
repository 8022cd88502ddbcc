package dev.forebay.outbox.postgres;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.base.Json;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.JobOptions;
import dev.forebay.job.JobPage;
import dev.forebay.job.Status;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.RowState;
import dev.forebay.outbox.postgres.connection.Postgres;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

record PostgresJobs(PostgresOutbox outbox) implements DeferredJobs {
    @Override
    public Future<Optional<FoundJob>> find(String queue, String id, Rows found) {
        if (found.entries().isEmpty()) {
            return Future.succeededFuture(Optional.empty());
        }
        return outbox.runOnQueue("find-job", Tuple.of(queue, id, arrivalsOf(found)))
                .map(rows -> rows.stream().findFirst().map(PostgresJobs::describe));
    }

    @Override
    public Future<Rows> rowsOf(String queue, String id) {
        return outbox.runOnQueue("rows-of-job", Tuple.of(queue, id))
                .map(rows -> new Rows(
                        rows.stream()
                                .filter(row -> row.getString(5).equals("own"))
                                .map(PostgresJobs::entryOf)
                                .toList(),
                        rows.stream().anyMatch(row -> row.getString(5).equals("twin")),
                        rows.stream().anyMatch(row -> row.getString(5).equals("foreign"))));
    }

    @Override
    public Future<Deletion> cancel(String queue, String id, Rows found, boolean evenIfItMayRepeat) {
        if (found.entries().isEmpty()) {
            return Future.succeededFuture(new Deletion(false, false, false));
        }
        return outbox.runOnQueue("cancel-job", Tuple.of(queue, id, arrivalsOf(found), evenIfItMayRepeat))
                .map(rows -> {
                    Row row = rows.iterator().next();
                    return new Deletion(isBlocked(row), row.getBoolean(1), Boolean.TRUE.equals(row.getBoolean(2)));
                });
    }

    @Override
    public Future<Void> confirmDeletions() {
        return outbox.run("probe", Tuple.tuple()).mapEmpty();
    }

    @Override
    public Future<Alteration> change(String queue, String id, Rows found, Change change, Instant now) {
        if (found.entries().isEmpty()) {
            return Future.succeededFuture(new Alteration(false, false, false, false));
        }
        Integer priority = change.kind() == Change.Kind.PRIORITY ? change.priority() : null;
        return outbox.runOnQueue(
                        "change-job",
                        Tuple.of(queue, id, arrivalsOf(found), priority, change.lifo(), now.atOffset(ZoneOffset.UTC)))
                .map(rows -> {
                    Row row = rows.iterator().next();
                    return new Alteration(
                            isBlocked(row),
                            row.getBoolean(1),
                            Boolean.TRUE.equals(row.getBoolean(2)),
                            Boolean.TRUE.equals(row.getBoolean(3)));
                });
    }

    @Override
    public Future<JobPage> list(String queue, List<RowState> states, @Nullable String group, long afterSeq, int limit) {
        String[] labels = states.stream().map(RowState::label).toArray(String[]::new);
        return outbox.runOnQueue(
                        "list-jobs", Tuple.of(queue, labels, group, afterSeq, limit + 1), Postgres.SEARCH_MILLIS)
                .map(found -> {
                    List<Row> rows = found.stream().limit(limit).toList();
                    return new JobPage(
                            rows.stream().map(PostgresJobs::listed).toList(),
                            found.size() > limit
                                    ? rows.get(limit - 1).getLong(0).toString()
                                    : null);
                });
    }

    @Override
    public Future<Counts> count(String queue, @Nullable String group) {
        return outbox.runOnQueue("count-by-priority", Tuple.of(queue, group, MOST_PRIORITIES), Postgres.SEARCH_MILLIS)
                .map(rows -> {
                    SortedMap<Integer, Long> byPriority = new TreeMap<>();
                    long scheduled = 0;
                    for (Row row : rows) {
                        if (row.getValue(0) == null) {
                            scheduled = row.getLong(1);
                        } else {
                            byPriority.put(row.getInteger(0), row.getLong(1));
                        }
                    }
                    return new Counts(byPriority, scheduled);
                });
    }

    /** Rows that have all gone since they were read may be in another backlog now, so they must be read again. */
    private static boolean isBlocked(Row result) {
        return result.getBoolean(0) || result.getValue(2) == null;
    }

    private static OffsetDateTime[] arrivalsOf(Rows rows) {
        return rows.entries().stream().map(Entry::arrivedAt).toArray(OffsetDateTime[]::new);
    }

    private static Entry entryOf(Row row) {
        OffsetDateTime at = row.getOffsetDateTime(0);
        if (row.getString(1) == null) {
            return new Entry(at, null);
        }
        IdempotencyKey mark = new IdempotencyKey(row.getString(1), PostgresSelector.millis(row.getOffsetDateTime(2)));
        return new Entry(at, new Keyed(mark, PostgresSelector.millis(at), row.getLong(3), row.getBoolean(4)));
    }

    private static FoundJob describe(Row row) {
        JobOptions options = JobOptions.restore(row.getString(4));
        ObjectNode details = Json.object()
                .put("name", row.getString(2))
                .putRawValue("data", new RawValue(row.getBuffer(3).toString()))
                .put("timestamp", options.timestampOr(PostgresSelector.millis(row.getOffsetDateTime(5))))
                .put("delay", options.delay())
                .put("priority", options.priority());
        if (row.getString(1) != null) {
            details.put("reason", row.getString(1));
        }
        String state = row.getString(0);
        if (options.names().contains("group")) {
            details.put("group", options.group());
        }
        boolean waits = state.equals(RowState.PENDING.label()) || state.equals(RowState.SCHEDULED.label());
        return new FoundJob(waits ? Status.DEFERRED.label() : state, details);
    }

    private static JobPage.Entry listed(Row row) {
        return new JobPage.Entry(
                row.getString(1),
                row.getString(2),
                row.getInteger(3),
                row.getString(4),
                PostgresSelector.millis(row.getOffsetDateTime(5)),
                true,
                row.getString(6));
    }
}
