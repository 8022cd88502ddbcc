package dev.forebay.redis;

import dev.forebay.base.Labelled;
import dev.forebay.job.StoredJob;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the drain asks of Redis. */
public interface ReplayTarget {
    /** How a replay ended, if Redis answered. */
    sealed interface Result {}

    /**
     * What this batch did the one time it ran, by row. A row that is listed is no longer in doubt.
     *
     * @param ranBefore whether that was an earlier call
     */
    record Recorded(
            Map<Long, WriteResult> results, @Nullable RedisFault fault, boolean ranBefore) implements Result {}

    /** Redis has seen a higher number, and did nothing. */
    record Stale(long highestNumber) implements Result {}

    /** Which batch a call is: its number within its record, and one of the ids of the Redis that it is meant for. */
    record Stamp(String record, long number, String server) {}

    /** Whether the queue has any {@link #room}, whether it {@link #isDry}, or whether {@link #freeSlots} has work. */
    enum Question implements Labelled {
        ROOM,
        DRY,
        SLOT
    }

    record Look(Queue queue, Question question) {}

    RedisNode nodeOf(Queue queue);

    /** Stops at {@code ceiling} percent of the memory limit. At 0 it sends no data, and only settles rows in doubt. */
    Future<Result> replay(Queue queue, Stamp batch, int ceiling, List<StoredJob> rows, long timeout);

    /** Frees the results of a batch that is closed. */
    Future<Void> forget(Queue queue, Stamp batch);

    /** Whether the queue's consumers have nothing left to take. */
    Future<Boolean> isDry(Queue queue);

    /** How many of {@code wanted} jobs fit below the waiting limit of a queue that has one. */
    Future<Integer> room(Queue queue, int wanted);

    /** For a queue with groups. See {@link QueueSlots#follow}. */
    Future<QueueSlots.Changes> freeSlots(Queue queue);

    /** Answers for queues of one type and one server in one call. A queue that cannot be read gets a yes. */
    Future<List<Boolean>> look(List<Look> looks);
}
