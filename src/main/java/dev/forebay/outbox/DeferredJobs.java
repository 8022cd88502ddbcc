package dev.forebay.outbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.base.Json;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Status;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds, changes and deletes single jobs in the outbox. */
public final class DeferredJobs {
    /**
     * What an attempt to cancel did.
     *
     * @param blocked nothing was deleted, because the job may be in Redis or on its way there
     * @param mayRepeat the id was chosen or derived, so an earlier job may have it too
     */
    public record Deletion(boolean blocked, boolean deleted, boolean mayRepeat) {}

    /**
     * The rows of one job, the last to arrive first.
     *
     * @param anyInTwin whether a backlog that may yet be merged into the queue's own has the id
     * @param anyForeign whether a backlog for another destination has it
     */
    public record Rows(List<Entry> entries, boolean anyInTwin, boolean anyForeign) {
        /** The last of them to arrive, if it has a mark. */
        public @Nullable Marked latest() {
            return entries.isEmpty() ? null : entries.get(0).marked();
        }

        /** Without those whose key's window had ended by then, which are an earlier job's. */
        public Rows sharingIdWithJobFrom(long timestamp) {
            return new Rows(
                    entries.stream()
                            .filter(row -> row.marked() == null
                                    || !row.marked().hasKeysId()
                                    || timestamp <= row.marked().mark().until())
                            .toList(),
                    anyInTwin,
                    anyForeign);
        }
    }

    /**
     * A later statement names a row by its arrival, which spares any that come after it has timed out, and compares no
     * two clocks.
     */
    public record Entry(OffsetDateTime arrivedAt, @Nullable Marked marked) {}

    /** Its times are on the clock of the gateway that took it, as a job's are. */
    public record Marked(
            IdempotencyKey mark, long arrivedAt, @Nullable Long skew, boolean hasKeysId) {}

    /** What an attempt to change a job did, as for a {@link Deletion}. */
    public record Alteration(boolean blocked, boolean found, boolean mayRepeat, boolean wasDelayed) {}

    private final Outbox outbox;

    public DeferredJobs(Outbox outbox) {
        this.outbox = outbox;
    }

    public Future<Optional<FoundJob>> find(String queue, String id, Rows found) {
        if (found.entries().isEmpty()) {
            return Future.succeededFuture(Optional.empty());
        }
        return outbox.runOnQueue("find-job", Tuple.of(queue, id, arrivalsOf(found)))
                .map(rows -> rows.stream().findFirst().map(DeferredJobs::describe));
    }

    public Future<Rows> rowsOf(String queue, String id) {
        return outbox.runOnQueue("rows-of-job", Tuple.of(queue, id))
                .map(rows -> new Rows(
                        rows.stream()
                                .filter(row -> row.getString(5).equals("own"))
                                .map(DeferredJobs::entryOf)
                                .toList(),
                        rows.stream().anyMatch(row -> row.getString(5).equals("twin")),
                        rows.stream().anyMatch(row -> row.getString(5).equals("foreign"))));
    }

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

    /** Completes once a failover cannot bring back a row that has been found missing, as an earlier cancel's may. */
    public Future<Void> confirmDeletions() {
        return outbox.run("probe", Tuple.tuple()).mapEmpty();
    }

    /** Sets the priority, or else ends the delay. The time is Redis's. */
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
        IdempotencyKey mark = new IdempotencyKey(row.getString(1), BatchSelector.millis(row.getOffsetDateTime(2)));
        return new Entry(at, new Marked(mark, BatchSelector.millis(at), row.getLong(3), row.getBoolean(4)));
    }

    private static FoundJob describe(Row row) {
        JobOptions options = JobOptions.restore(row.getString(4));
        ObjectNode details = Json.object()
                .put("name", row.getString(2))
                .putRawValue("data", new RawValue(row.getBuffer(3).toString()))
                .put("timestamp", options.timestampOr(BatchSelector.millis(row.getOffsetDateTime(5))))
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
}
