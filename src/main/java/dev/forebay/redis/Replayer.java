package dev.forebay.redis;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.StoredJob;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Sends numbered batches of outbox rows to Redis. */
public record Replayer(RedisLinks links) implements ReplayTarget {
    private static final Script FORGET = Script.of("forget");

    @Override
    public RedisNode nodeOf(Queue queue) {
        return links.nodes().of(queue);
    }

    @Override
    public Future<Result> replay(Queue queue, Stamp batch, int ceiling, List<StoredJob> rows, long timeout) {
        RedisNode node = nodeOf(queue);
        Script replay = DurableDriver.of(queue).scripts().replay();
        Script.Call arguments = replay.with("number", batch.number()).with("record", batch.record());
        // In a cluster the ids are in another slot than the queue, so the script cannot check them.
        arguments.with("server", node.config().mode() == RedisConfig.Mode.CLUSTER ? "" : batch.server());
        BatchCall call = new BatchCall(links, queue, node, arguments);
        StringJoiner manifest = new StringJoiner(" ");
        for (StoredJob row : rows) {
            call.add(row, ceiling > 0);
            manifest.add(Long.toString(row.seq()));
        }
        arguments.with("manifest", manifest);
        links.nodes().mayHaveReceipts().add(queue);
        return call.run(ceiling, timeout, ceiling > 0 || rows.size() > 1)
                // A connection that cannot be made says nothing about the batch.
                .recover(failure -> call.wasSent()
                        ? Future.failedFuture(failure)
                        : new RedisFault(RedisFault.LATE, RedisFault.describe(failure)).asFailure())
                .map(Replayer::read);
    }

    @Override
    public Future<Void> forget(Queue queue, Stamp batch) {
        Script.Call call = FORGET.with("number", batch.number()).with("record", batch.record());
        call.key("replay", QueueKeys.replayKey(queue));
        return links.call(queue, call::run).mapEmpty();
    }

    @Override
    public Future<Boolean> isDry(Queue queue) {
        return links.run(queue, DurableDriver.of(queue).scripts().dry().call()).map(reply -> reply.toInteger() == 1);
    }

    @Override
    public Future<Integer> room(Queue queue, int wanted) {
        Script room = DurableDriver.of(queue).scripts().room();
        return links.run(queue, room.with("wanted", wanted)).map(Response::toInteger);
    }

    @Override
    public Future<List<Boolean>> look(List<Look> looks) {
        List<Queue> queues = looks.stream().map(Look::queue).toList();
        Script look = DurableDriver.of(queues.get(0)).scripts().look();
        return links.askEach(
                        look,
                        queues,
                        (call, i) ->
                                call.column("question", looks.get(i).question().label()))
                .map(answers ->
                        answers.stream().map(answer -> !answer.equals("no")).toList());
    }

    @Override
    public Future<QueueSlots.Changes> freeSlots(Queue queue) {
        return new QueueSlots(links, queue).follow();
    }

    static Result read(BatchCall.Reply reply) {
        if (reply.fault() != null && reply.fault().is("STALE")) {
            return new Stale(reply.all().number("highest"));
        }
        // The rows are Redis's own list: those that were sent the first time may not be those sent now.
        String[] rows = reply.all().text("manifest").split(" ", -1);
        Map<Long, WriteResult> results = new LinkedHashMap<>();
        String letters = reply.results();
        for (int i = 0; i < letters.length(); i++) {
            results.put(Long.parseLong(rows[i]), WriteResult.of(letters.charAt(i)));
        }
        boolean ranBefore = reply.fault() != null && reply.fault().is("KNOWN");
        return new Recorded(results, ranBefore ? null : reply.fault(), ranBefore);
    }
}
