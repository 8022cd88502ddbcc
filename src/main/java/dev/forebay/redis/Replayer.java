package dev.forebay.redis;

import dev.forebay.base.Resources;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.StoredJob;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Sends numbered batches of outbox rows to Redis. */
public final class Replayer {
    /** How a replay ended, if Redis answered. */
    public sealed interface Result {}

    /**
     * What this batch did the one time it ran, by row. A row that is listed is no longer in doubt.
     *
     * @param ranBefore whether that was an earlier call
     */
    public record Recorded(
            Map<Long, WriteResult> placements, @Nullable RedisFault fault, boolean ranBefore) implements Result {}

    /** Which batch a call is: its number within its record, and one of the ids of the Redis that it is meant for. */
    public record Stamp(String record, long number, String server) {}

    /** Redis has seen a higher number, and did nothing. */
    public record Stale(long highestNumber) implements Result {}

    private static final Script FORGET = Script.of(Resources.text(Replayer.class, "forget.lua"));

    private final RedisLinks links;

    public Replayer(RedisLinks links) {
        this.links = links;
    }

    public RedisNode nodeOf(Queue queue) {
        return links.nodes().of(queue);
    }

    /** Stops at {@code ceiling} percent of the memory limit. At 0 it sends no data, and only settles doubts. */
    public Future<Result> replay(Queue queue, Stamp batch, int ceiling, List<StoredJob> rows, long timeout) {
        BatchCall call = new BatchCall(links, queue);
        StringJoiner manifest = new StringJoiner(" ");
        for (StoredJob row : rows) {
            call.add(row.job(), row.doubt(), row.isAhead(), ceiling > 0);
            manifest.add(Long.toString(row.seq()));
        }
        links.nodes().mayHoldReceipts().add(queue);
        // In a cluster the ids are in another slot than the queue.
        String server = call.node().config().mode() == RedisConfig.Mode.CLUSTER ? "" : batch.server();
        List<String> arguments = List.of(Long.toString(batch.number()), manifest.toString(), batch.record(), server);
        return call.run(call.scripts().replay(), ceiling, timeout, ceiling > 0 || rows.size() > 1, arguments)
                // A connection that cannot be made says nothing about the batch.
                .recover(failure -> call.wasSent()
                        ? Future.failedFuture(failure)
                        : new RedisFault(RedisLink.LATE, RedisFault.of(failure).detail()).asFailure())
                .map(Replayer::read);
    }

    /** Frees the results of a batch that is closed. */
    public Future<Void> forget(Queue queue, Stamp batch) {
        return links.call(
                        queue,
                        connection -> FORGET.run(
                                connection,
                                request -> request.arg(1)
                                        .arg(QueueKeys.replayKey(queue))
                                        .arg(batch.number())
                                        .arg(batch.record())))
                .mapEmpty();
    }

    /** Whether the queue's consumers have nothing left to take. */
    public Future<Boolean> isDry(Queue queue) {
        return DurableDriver.of(queue).scripts().dry().call(links, queue).map(reply -> reply.toInteger() == 1);
    }

    /** How many of {@code wanted} jobs fit into the window of a queue that has one. */
    public Future<Integer> room(Queue queue, int wanted) {
        return DurableDriver.of(queue)
                .scripts()
                .room()
                .call(links, queue, wanted)
                .map(Response::toInteger);
    }

    private static Result read(BatchCall.Reply reply) {
        if (reply.fault() != null && reply.fault().is("STALE")) {
            return new Stale(Long.parseLong(reply.extra()));
        }
        // The rows are Redis's own list: those that were sent the first time may not be those sent now.
        String[] rows = reply.extra().split(" ", -1);
        Map<Long, WriteResult> placements = new LinkedHashMap<>();
        for (int i = 0; i < reply.results().length(); i++) {
            placements.put(
                    Long.parseLong(rows[i]), WriteResult.of(reply.results().charAt(i)));
        }
        boolean ranBefore = reply.fault() != null && reply.fault().is("KNOWN");
        return new Recorded(placements, ranBefore ? null : reply.fault(), ranBefore);
    }
}
