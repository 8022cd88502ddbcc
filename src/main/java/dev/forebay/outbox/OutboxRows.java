package dev.forebay.outbox;

import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads, retries and deletes rows for an operator. It never changes one that is in doubt or in an open batch. */
public interface OutboxRows {
    /** A row's place in the order of all rows. */
    record RowKey(String queue, long seq) {
        public static final RowKey BEFORE_ALL = new RowKey("", 0);
    }

    /**
     * Which rows an operator means. A null matches any row.
     *
     * @param asOf leaves out the rows that have entered their state after this time, on the outbox's clock
     */
    record RowFilter(
            @Nullable String queue,
            @Nullable RowState state,
            @Nullable String id,
            @Nullable String name,
            @Nullable String reason,
            @Nullable String tenant,
            @Nullable String group,
            @Nullable Instant arrivedBefore,
            @Nullable Instant asOf) {

        /** Whether it says nothing of which rows are meant. A time for {@code asOf} does not. */
        public boolean isOpen() {
            return Stream.of(queue, state, id, name, reason, tenant, group, arrivedBefore)
                    .allMatch(Objects::isNull);
        }
    }

    /** A row is {@code inDoubt} while its job may be in Redis, or on its way there. */
    record Summary(
            RowKey key,
            RowState state,
            @Nullable String reason,
            String id,
            String name,
            @Nullable String tenant,
            String group,
            int bytes,
            Instant arrivedAt,
            boolean inDoubt) {
        public Summary under(RowKey other) {
            return new Summary(other, state, reason, id, name, tenant, group, bytes, arrivedAt, inDoubt);
        }
    }

    /**
     * A row without its data.
     *
     * @param queue null unless the row is for one of this gateway's queues
     * @param eventAt from when {@code maxAge} counts, on the clock of the gateway that took the job
     * @param skew Redis's clock minus that one, in milliseconds, if it was known
     * @param since when the row entered its state
     * @param error why a route could not make the job, or a consumer group gave up on it
     */
    record Details(
            Summary summary,
            @Nullable Queue queue,
            JobOptions options,
            Instant eventAt,
            @Nullable Long skew,
            Instant since,
            @Nullable String error) {}

    /** The data is JSON. */
    record Whole(Details details, String data) {}

    /** With {@code asOf} in the filter, it matches no row that has come after the count. That is null for no rows. */
    record Count(long rows, @Nullable Instant asOf) {
        public static final Count NONE = new Count(0, null);

        public Count plus(Count other) {
            boolean isLater = other.asOf == null || (asOf != null && asOf.isAfter(other.asOf));
            return new Count(rows + other.rows, isLater ? asOf : other.asOf);
        }
    }

    enum Action {
        RETRY,
        /** Also takes expired rows, and exempts every row that it takes from {@code maxAge}. */
        FORCED_RETRY,
        DISCARD;

        /** Gives the states that it changes. A row that has left the {@code only} state that was meant is spared. */
        public List<RowState> changes(@Nullable RowState only) {
            return (this == RETRY ? List.of(RowState.PARKED) : counts())
                    .stream().filter(state -> only == null || state == only).toList();
        }

        /** Gives the states in which a row counts as changed or skipped. A row that still waits needs no retry. */
        public List<RowState> counts() {
            return this == DISCARD ? List.of(RowState.values()) : List.of(RowState.PARKED, RowState.EXPIRED);
        }
    }

    /**
     * One page of the rows that an action is to change.
     *
     * @param passedOver the rows among these that match too, but whose state or doubt rules the action out
     * @param next where to go on, or null at the end
     */
    record Selection(
            List<RowKey> rows, long passedOver, @Nullable RowKey next) {}

    /** The job that a row's route has made at last. */
    record Routed(Queue queue, Job job) {}

    Future<List<Summary>> list(RowFilter filter, RowKey after, int limit);

    /** Leaves out the rows that are gone. */
    Future<List<Whole>> read(List<RowKey> keys);

    /** As {@link #read}, without the data, and with only the first 100 characters of each error. */
    Future<List<Details>> describe(List<RowKey> keys);

    Future<Count> count(RowFilter filter);

    /** Finds up to {@code limit} of the rows that match, and that the action can change. */
    Future<Selection> select(Action action, RowFilter filter, RowKey after, int limit);

    /** Changes those of the rows that are in one of the states, and gives their number. */
    Future<Integer> apply(Action action, List<RowState> states, List<RowKey> keys);

    /**
     * Retries as {@link #apply} does, and in the same step makes each row its job. The row keeps its number, its times,
     * its split and its idempotency key. One that has no error is a job already, and is left alone.
     */
    Future<Integer> retryAs(Action action, List<RowState> states, Map<RowKey, Routed> jobs);

    /** Changes only those of the rows that still have an error, and gives their number. */
    Future<Integer> replaceErrors(Map<RowKey, String> errors);

    /** Deletes up to {@code limit} rows that have been parked or expired for that long, and gives their number. */
    Future<Integer> purge(Queue queue, RowState state, Duration keptFor, int limit);
}
