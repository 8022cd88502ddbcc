package dev.forebay.redis.topology;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The servers as intake, or the drain, sees them: which one has a queue, and how it is. Each of the two probes for
 * itself, so neither waits on the other. Safe on any thread.
 */
public final class RedisNodes {
    /** After a reload, requests that are under way may still need a Redis that is no longer configured. */
    private static final long LINGER_MILLIS = 60_000;

    /** What the two views have in common. */
    private record Shared(
            MemoryLevels memory, Set<Queue> mayHaveReceipts, StreamActivity streams, Supplier<String> outboxId) {}

    private final String role;
    private final Shared shared;
    private final BiConsumer<Queues, RedisNodes> onChange;
    /** Entries with equal settings share one. */
    private final Map<RedisConfig, Primaries> byConfig = new ConcurrentHashMap<>();

    private volatile Queues queues;
    private volatile List<Primaries> configured = List.of();
    private volatile @Nullable Context watcher;

    private RedisNodes(String role, Shared shared, Queues queues, BiConsumer<Queues, RedisNodes> onChange) {
        this.role = role;
        this.shared = shared;
        this.queues = queues;
        this.onChange = onChange;
        use(queues);
    }

    /** {@code common} is the Redis of the queues that have none of their own. */
    public static RedisNodes forIntake(RedisConfig common, Queues queues, Metrics metrics, Supplier<String> outboxId) {
        Shared shared = new Shared(new MemoryLevels(), ConcurrentHashMap.newKeySet(), new StreamActivity(), outboxId);
        return new RedisNodes("intake", shared, queues, new NodeGauges(metrics, common)::show);
    }

    public RedisNodes forDrain() {
        return new RedisNodes("the drain", shared, queues, (changed, nodes) -> {});
    }

    /** Starts probing on the calling event loop, and completes once every server's state is known. */
    public Future<Void> watch(Vertx vertx) {
        watcher = vertx.getOrCreateContext();
        return Future.all(configured.stream().map(redis -> redis.watch(vertx)).toList())
                .mapEmpty();
    }

    /** Completes once the queue's Redis has been probed. It is for the loop that watches. */
    public Future<Void> probed(Vertx vertx, Queue queue) {
        return primariesOf(queue.config()).watch(vertx);
    }

    /** Turns to the servers of reloaded queues, and completes once the state of the new ones is known. */
    public Future<Void> reload(Queues reloaded) {
        Context context = requireNonNull(watcher);
        Promise<Void> probed = Promise.promise();
        List<Primaries> before = configured;
        use(reloaded);
        context.runOnContext(now -> {
            watch(context.owner()).onComplete(probed);
            context.owner().setTimer(LINGER_MILLIS, id -> stopIfUnused(before));
        });
        return probed.future();
    }

    /** Keeps the connections that are about to be closed from being reported as faults. */
    public void close() {
        all().forEach(node -> node.retire(new RedisFault("STOPPING", "the gateway is stopping")));
    }

    /** The answer changes with a failover or a resharding. While no server is known, it is one with a fault. */
    public RedisNode of(Queue queue) {
        return serverOf(queue, queue.redisKey());
    }

    /** The server that has a key of the queue's Redis. */
    public RedisNode serverOf(Queue queue, String key) {
        return primariesOf(queue.config()).serverOf(key);
    }

    public List<RedisNode> all() {
        return configured.stream().flatMap(redis -> redis.all().stream()).toList();
    }

    /** The queues that this gateway has written to since they were last found without receipts. */
    public Set<Queue> mayHaveReceipts() {
        return shared.mayHaveReceipts();
    }

    /** Those in force, or about to be. */
    public Queues queues() {
        return queues;
    }

    public StreamActivity streams() {
        return shared.streams();
    }

    /** Of the outbox that this gateway's records in Redis belong to. Empty until that has been reached. */
    public String outboxId() {
        return shared.outboxId().get();
    }

    public void lookAgainFor(Queue queue) {
        primariesOf(queue.config()).lookAgain();
    }

    /** Whether the queue's Redis is still watched, which ends a while after a reload has dropped it. */
    public boolean watches(Queue queue) {
        return byConfig.containsKey(queue.config().redis());
    }

    Primaries primariesOf(QueueConfig queue) {
        Primaries known = byConfig.get(queue.redis());
        // One that is never watched has only a server with a fault.
        return known != null ? known : newPrimaries(queue.redis());
    }

    private synchronized void stopIfUnused(List<Primaries> earlier) {
        earlier.stream()
                .filter(redis -> !configured.contains(redis) && byConfig.remove(redis.config(), redis))
                .forEach(Primaries::stop);
    }

    private synchronized void use(Queues next) {
        configured = next.entries().stream()
                .map(QueueConfig::redis)
                .distinct()
                .map(redis -> byConfig.computeIfAbsent(redis, this::newPrimaries))
                .toList();
        queues = next;
        onChange.accept(next, this);
    }

    private Primaries newPrimaries(RedisConfig redis) {
        return new Primaries(role, redis, shared.memory(), () -> onChange.accept(queues, this));
    }
}
