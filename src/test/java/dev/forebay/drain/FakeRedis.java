package dev.forebay.drain;

import static io.vertx.core.Future.succeededFuture;

import dev.forebay.job.StoredJob;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueSlots;
import dev.forebay.redis.ReplayTarget;
import dev.forebay.redis.WriteResult;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes every row that comes with its data, unless a test has lined up another answer. */
final class FakeRedis implements ReplayTarget {
    record Replay(Queue queue, long number, int ceiling, List<Long> rows, long timeout) {}

    final RedisNode node;
    final List<Replay> replays = new ArrayList<>();
    final Deque<Function<Replay, Future<Result>>> answers = new ArrayDeque<>();
    boolean dry;
    int room;

    private final List<String> calls;

    FakeRedis(RedisNode node, List<String> calls) {
        this.node = node;
        this.calls = calls;
    }

    static Recorded each(List<Long> rows, WriteResult result, @Nullable RedisFault fault, boolean ranBefore) {
        Map<Long, WriteResult> results = new HashMap<>();
        rows.forEach(seq -> results.put(seq, result));
        return new Recorded(results, fault, ranBefore);
    }

    void willAnswer(WriteResult result) {
        answers.add(replay -> succeededFuture(each(replay.rows(), result, null, false)));
    }

    void willAnswer(Result result) {
        answers.add(replay -> succeededFuture(result));
    }

    void willFail(String code) {
        answers.add(replay -> new RedisFault(code, code).asFailure());
    }

    /** Leaves the next replay unanswered. Running what this gives lets it through. */
    Runnable willStall() {
        Promise<Void> through = Promise.promise();
        answers.add(replay -> through.future().compose(now -> take(replay)));
        return through::complete;
    }

    Replay last() {
        return replays.get(replays.size() - 1);
    }

    @Override
    public RedisNode nodeOf(Queue queue) {
        return node;
    }

    @Override
    public Future<Result> replay(Queue queue, Stamp batch, int ceiling, List<StoredJob> rows, long timeout) {
        calls.add(ceiling == 0 ? "settle" : "send");
        replays.add(new Replay(
                queue,
                batch.number(),
                ceiling,
                rows.stream().map(StoredJob::seq).toList(),
                timeout));
        return answers.isEmpty() ? take(last()) : answers.remove().apply(last());
    }

    @Override
    public Future<Void> forget(Queue queue, Stamp batch) {
        calls.add("forget " + batch.number());
        return succeededFuture();
    }

    @Override
    public Future<Boolean> isDry(Queue queue) {
        calls.add("isDry");
        return succeededFuture(dry);
    }

    @Override
    public Future<Integer> room(Queue queue, int wanted) {
        calls.add("room");
        return succeededFuture(Math.min(room, wanted));
    }

    @Override
    public Future<List<Boolean>> look(List<Look> looks) {
        calls.add("look");
        return succeededFuture(looks.stream()
                .map(look -> look.question() == Question.DRY ? dry : room > 0)
                .toList());
    }

    @Override
    public Future<QueueSlots.Changes> freeSlots(Queue queue) {
        throw new UnsupportedOperationException("Slots are tested on a real Redis");
    }

    private static Future<Result> take(Replay replay) {
        return succeededFuture(
                each(replay.rows(), replay.ceiling() == 0 ? WriteResult.NOT_TAKEN : WriteResult.ENQUEUED, null, false));
    }
}
