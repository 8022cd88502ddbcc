package dev.forebay.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.JobPage;
import dev.forebay.job.Status;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Finds, lists, changes and deletes a queue's jobs in the outbox. */
public interface DeferredJobs {
    int MOST_PRIORITIES = 1000;

    /**
     * The rows of one job, the last to arrive first.
     *
     * @param anyUnmerged whether a backlog that may yet be merged into the queue's own has the id
     * @param anyForeign whether a backlog for another destination has it
     */
    record Rows(List<Entry> entries, boolean anyUnmerged, boolean anyForeign) {
        /** Gives the last of them to arrive, if it has an idempotency key. */
        public @Nullable Keyed latest() {
            return entries.isEmpty() ? null : entries.get(0).keyed();
        }

        /** Leaves out those whose idempotency window had ended by then, since they are an earlier job's. */
        public Rows sharingIdWithJobFrom(long timestamp) {
            List<Entry> sharing = entries.stream()
                    .filter(row -> row.keyed == null || !row.keyed.hasKeysId || timestamp <= row.keyed.key.until())
                    .toList();
            return new Rows(sharing, anyUnmerged, anyForeign);
        }
    }

    /** Later calls name a row by its arrival. So one that runs late spares newer rows, and compares no two clocks. */
    record Entry(Instant arrivedAt, @Nullable Keyed keyed) {}

    /** A row's idempotency key, and whether its id was made from it. Times are on the clock of the row's gateway. */
    record Keyed(
            IdempotencyKey key, long arrivedAt, @Nullable Long skew, boolean hasKeysId) {}

    /** What an attempt to cancel or change a job did to its rows. */
    enum Effect {
        /** The job may be in Redis or on its way there, or its rows have moved. They must be read again. */
        BLOCKED,
        APPLIED,
        /** The id was chosen or made from a key, so the rows may only repeat a job that is in Redis. */
        APPLIED_TO_POSSIBLE_REPEAT
    }

    record Alteration(Effect effect, boolean wasDelayed) {}

    record Counts(SortedMap<Integer, Long> byPriority, long scheduled) {}

    /** Describes a row as {@link #find} does. The data is JSON. */
    static FoundJob describe(
            RowState state,
            @Nullable String reason,
            String name,
            String data,
            JobOptions options,
            long arrivedAt,
            @Nullable String storedDiversion) {
        long timestamp = options.timestampOr(arrivedAt);
        ObjectNode details = Json.object()
                .put("name", name)
                .putRawValue(
                        "data",
                        options.isFlow()
                                ? Json.raw(JsonSpan.of(data.getBytes(UTF_8))
                                        .get("data")
                                        .bytes())
                                : new RawValue(data))
                .put("timestamp", timestamp)
                .put("delay", options.delay())
                .put("priority", options.priority());
        if (reason != null) {
            details.put("reason", reason);
        }
        Job.Diversion diversion = Job.Diversion.restore(storedDiversion);
        if (diversion != null && diversion.split() != null) {
            details.put("split", diversion.split());
        }
        if (options.names().contains("group")) {
            details.put("group", options.group());
        }
        boolean waits = state == RowState.PENDING || state == RowState.SCHEDULED;
        return new FoundJob(waits ? Status.DEFERRED.label() : state.label(), timestamp, details);
    }

    Future<Rows> rowsOf(Queue queue, String id);

    /** Describes the row that is replayed first. It is empty if they have all gone since they were read. */
    Future<Optional<FoundJob>> find(Queue queue, String id, Rows found);

    Future<Effect> cancel(Queue queue, String id, Rows found, boolean evenIfItMayRepeat);

    /** Completes once no failover can bring back a row that an earlier, unconfirmed cancel has deleted. */
    Future<Void> confirmDeletions();

    /** Sets the priority, or else ends the delay. The time is Redis's. */
    Future<Alteration> change(Queue queue, String id, Rows found, Change change, Instant now);

    /** Gives a page of jobs in the order of their arrival. It may have to read the whole backlog. */
    Future<JobPage> list(Queue queue, RowState state, @Nullable String group, long afterSeq, int limit);

    /** Counts the jobs of the {@value #MOST_PRIORITIES} most urgent priorities. It may read the whole backlog. */
    Future<Counts> count(Queue queue, @Nullable String group);
}
