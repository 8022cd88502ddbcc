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

/** Sends numbered batches of outbox rows to Redis. */
public final class Replayer implements ReplayTarget {
    private static final Script FORGET = Script.of(Resources.text(Replayer.class, "forget.lua"));

    private final RedisLinks links;

    public Replayer(RedisLinks links) {
        this.links = links;
    }

    @Override
    public RedisNode nodeOf(Queue queue) {
        return links.nodes().of(queue);
    }

    @Override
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

    @Override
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

    @Override
    public Future<Boolean> isDry(Queue queue) {
        return DurableDriver.of(queue).scripts().dry().call(links, queue).map(reply -> reply.toInteger() == 1);
    }

    @Override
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
