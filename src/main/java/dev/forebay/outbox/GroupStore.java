package dev.forebay.outbox;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Rate;
import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The limits and holds of a queue's groups, which all gateways share, and what Redis last said of their slots. */
public interface GroupStore {
    /** What keeps a group's ready rows in the outbox. Of several, the first applies. */
    enum Wait implements Labelled {
        FAILURE,
        HOLD,
        RATE_LIMIT,
        CONCURRENCY,
        TURN;

        public static Wait of(GroupSlots slots, @Nullable Integer concurrency, boolean isHeld, boolean isOutOfRate) {
            if (concurrency != null && slots.hasFailed()) {
                return FAILURE;
            }
            if (isHeld || isOutOfRate) {
                return isHeld ? HOLD : RATE_LIMIT;
            }
            return concurrency != null && slots.unfinished() >= concurrency ? CONCURRENCY : TURN;
        }

        /** A group with a concurrency is full most of the time, so that does not count. */
        public boolean isLimit() {
            return this != CONCURRENCY && this != TURN;
        }
    }

    record Limit(
            @Nullable Rate rate,
            boolean isOutOfRate,
            @Nullable Instant heldUntil,
            @Nullable Integer concurrency) {}

    /** Only a group with a concurrency has slots. */
    record Size(GroupSlots slots, long pending, @Nullable Integer concurrency, Wait waitsFor) {}

    /** Counts the groups with pending rows. {@code largest} also has the largest of the limited and the failed ones. */
    record Summary(long groups, long limited, long failed, List<Size> largest) {
        public static final Summary NONE = new Summary(0, 0, 0, List.of());
    }

    /** {@code version} changes whenever the group's slots are saved. */
    record Saved(Backlog backlog, GroupSlots slots, String version) {}

    record Page(List<Saved> groups, boolean hasMore) {}

    Future<Limit> read(Queue queue, String group);

    /** Without a rate, the configuration's applies again. */
    Future<Void> setRate(Queue queue, String group, @Nullable Rate rate);

    /** Without a concurrency, the configuration's applies again. */
    Future<Void> setConcurrency(Queue queue, String group, @Nullable Integer concurrency);

    /** Keeps the group's rows waiting. It never shortens an earlier hold, but a duration of zero ends it. */
    Future<Void> hold(Queue queue, String group, Duration duration);

    /** Gives the {@code most} largest groups, and takes time in proportion to the backlog. */
    Future<Summary> summarize(Queue queue, int most);

    /** Takes groups of the backlog with this {@link Backlog#key}, in the order of their ids. */
    Future<Void> saveSlots(String key, List<GroupSlots> groups);

    /** Gives the next of all backlogs' groups that have slots saved, or with null the first. */
    Future<Page> slotsAfter(@Nullable Saved last);

    /** Saves the slots of one backlog's groups, except for those that are no longer at the version given. */
    Future<Void> correctSlots(List<Saved> groups);

    /** Deletes what no longer limits any group, and prepares the order of the backlogs that stand still. */
    Future<Void> sweep();
}
