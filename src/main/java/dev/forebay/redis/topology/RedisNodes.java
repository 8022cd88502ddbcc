package dev.forebay.redis.topology;

import static java.util.Objects.requireNonNull;

import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The servers as intake, or the drain, sees them: which one holds a queue, and how it is. Safe on any thread. */
public final class RedisNodes {
    private final Map<String, Primaries> byLabel;
    private final List<Primaries> distinct;
    private final Map<Primaries, Future<Void>> firstProbes = new ConcurrentHashMap<>();
    private final Set<Queue> mayHoldReceipts;

    private final Set<Queue> streamsInUse;
    private final Supplier<String> outboxId;

    RedisNodes(
            Map<String, Primaries> byLabel,
            Set<Queue> mayHoldReceipts,
            Set<Queue> streamsInUse,
            Supplier<String> outboxId) {
        this.outboxId = outboxId;
        this.streamsInUse = streamsInUse;
        this.byLabel = byLabel;
        this.distinct = byLabel.values().stream().distinct().toList();
        this.mayHoldReceipts = mayHoldReceipts;
    }

    /** Starts probing on the calling event loop, and completes once every server's state is known. */
    public Future<Void> watch(Vertx vertx) {
        distinct.forEach(redis -> firstProbes.put(redis, redis.watch(vertx)));
        return Future.all(List.copyOf(firstProbes.values())).mapEmpty();
    }

    /** As {@link #watch}, which must have been called, for the queue's Redis alone. */
    public Future<Void> probed(Queue queue) {
        return requireNonNull(firstProbes.get(primariesOf(queue)));
    }

    /** The answer changes with a failover or a resharding. While no server is known, it is one with a fault. */
    public RedisNode of(Queue queue) {
        return primariesOf(queue).of(queue);
    }

    public List<RedisNode> all() {
        return distinct.stream().flatMap(redis -> redis.all().stream()).toList();
    }

    /** The queues that this gateway has written to since they were last found without receipts. */
    public Set<Queue> mayHoldReceipts() {
        return mayHoldReceipts;
    }

    /** The streams under a pattern that this gateway has used since they were last found not to exist. */
    public Set<Queue> streamsInUse() {
        return streamsInUse;
    }

    /** Of the outbox that this gateway's records in Redis belong to. Empty until that has been reached. */
    public String outboxId() {
        return outboxId.get();
    }

    /** The server that holds a key of the queue's Redis. */
    public RedisNode holding(Queue queue, String key) {
        return primariesOf(queue).holding(key);
    }

    public void noteUseOf(Queue queue) {
        if (queue.has(Feature.CONSUMER_GROUPS) && queue.config().isPattern()) {
            streamsInUse.add(queue);
        }
    }

    public void lookAgainFor(Queue queue) {
        primariesOf(queue).lookAgain();
    }

    private Primaries primariesOf(Queue queue) {
        return requireNonNull(byLabel.get(queue.config().label()));
    }
}
