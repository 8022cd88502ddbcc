package dev.forebay.outbox;

import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.JobPage;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Finds, lists, changes and deletes a queue's jobs in the outbox. */
public interface DeferredJobs {
    /**
     * What an attempt to cancel did.
     *
     * @param blocked nothing was deleted, because the job may be in Redis or on its way there
     * @param mayRepeat the id was chosen or derived, so an earlier job may have it too
     */
    record Deletion(boolean blocked, boolean deleted, boolean mayRepeat) {}

    /**
     * The rows of one job, the last to arrive first.
     *
     * @param anyUnmerged whether a backlog that may yet be merged into the queue's own has the id
     * @param anyForeign whether a backlog for another destination has it
     */
    record Rows(List<Entry> entries, boolean anyUnmerged, boolean anyForeign) {
        /** The last of them to arrive, if it has a mark. */
        public @Nullable Keyed latest() {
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
                    anyUnmerged,
                    anyForeign);
        }
    }

    /**
     * A later statement names a row by its arrival, which spares any that come after it has timed out, and compares no
     * two clocks.
     */
    record Entry(OffsetDateTime arrivedAt, @Nullable Keyed marked) {}

    /** Its times are on the clock of the gateway that took it, as a job's are. */
    record Keyed(
            IdempotencyKey mark, long arrivedAt, @Nullable Long skew, boolean hasKeysId) {}

    /** What an attempt to change a job did, as for a {@link Deletion}. */
    record Alteration(boolean blocked, boolean found, boolean mayRepeat, boolean wasDelayed) {}

    int MOST_PRIORITIES = 1000;

    record Counts(SortedMap<Integer, Long> byPriority, long scheduled) {}

    Future<Optional<FoundJob>> find(String queue, String id, Rows found);

    Future<Rows> rowsOf(String queue, String id);

    Future<Deletion> cancel(String queue, String id, Rows found, boolean evenIfItMayRepeat);

    /** Completes once a failover cannot bring back a row that has been found missing, as an earlier cancel's may. */
    Future<Void> confirmDeletions();

    /** Sets the priority, or else ends the delay. The time is Redis's. */
    Future<Alteration> change(String queue, String id, Rows found, Change change, Instant now);

    Future<JobPage> list(String queue, List<RowState> states, @Nullable String group, long afterSeq, int limit);

    /** The {@value #MOST_PRIORITIES} most urgent priorities. */
    Future<Counts> count(String queue, @Nullable String group);
}
