package dev.forebay.outbox;

import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads, retries and deletes rows for an operator. It never changes one that is in doubt or in an open batch. */
public interface OutboxRows {
    /** A row's place in the order of all rows. */
    record RowKey(String queue, long seq) {
        public static final RowKey BEFORE_ALL = new RowKey("", 0);
    }

    /** Which rows an operator means. A null matches any row. */
    record RowFilter(
            @Nullable String queue,
            @Nullable RowState state,
            @Nullable String id,
            @Nullable String name,
            @Nullable String reason,
            @Nullable Instant arrivedBefore) {
        public static final RowFilter ALL = new RowFilter(null, null, null, null, null, null);
    }

    /** A row is {@code inDoubt} while its job may be in Redis, or on its way there. */
    record Summary(
            RowKey key,
            RowState state,
            @Nullable String reason,
            String id,
            String name,
            int bytes,
            Instant arrivedAt,
            boolean inDoubt) {}

    /** Options and data are JSON. The error is why a route could not make the job. */
    record Whole(
            Summary summary,
            String options,
            String data,
            @Nullable String error) {}

    enum Action {
        RETRY,
        /** Also takes expired rows, and exempts every row that it takes from {@code maxAge}. */
        FORCED_RETRY,
        DISCARD;

        /** Gives the states that it changes. A row that the drain moves out of the filter's state must be spared. */
        public List<RowState> changes(RowFilter filter) {
            return (this == RETRY ? List.of(RowState.PARKED) : counts())
                    .stream()
                            .filter(state -> filter.state() == null || state == filter.state())
                            .toList();
        }

        /** Gives the states in which a row counts as changed or skipped. A row that still waits needs no retry. */
        public List<RowState> counts() {
            return this == DISCARD ? List.of(RowState.values()) : List.of(RowState.PARKED, RowState.EXPIRED);
        }
    }

    /** {@code next} is where to go on, or null at the end. */
    record Page(long changed, long skipped, @Nullable RowKey next) {}

    Future<List<Summary>> list(RowFilter filter, RowKey after, int limit);

    /** Leaves out the rows that are gone. */
    Future<List<Whole>> read(List<RowKey> keys);

    /** Gives whether the row was changed. */
    Future<Boolean> apply(Action action, RowKey row);

    /** Changes up to {@code limit} of the rows that match. */
    Future<Page> apply(Action action, RowFilter filter, RowKey after, int limit);

    /** Deletes up to {@code limit} rows that have been parked or expired for that long, and gives their number. */
    Future<Integer> purge(Queue queue, RowState state, Duration keptFor, int limit);
}
