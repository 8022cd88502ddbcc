package dev.forebay.redis;

import dev.forebay.base.Deadline;
import dev.forebay.queue.Queue;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.DurabilityWait;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;

/** One event loop's connections to Redis. */
public final class RedisLinks {
    private static final long EVICTION_MILLIS = 10_000;

    private final Vertx vertx;
    private final RedisNodes nodes;
    private final Map<RedisNode, NodeLinks> byNode = new HashMap<>();

    public RedisLinks(Vertx vertx, RedisNodes nodes) {
        this.vertx = vertx;
        this.nodes = nodes;
        vertx.setPeriodic(EVICTION_MILLIS, id -> List.copyOf(byNode.keySet()).forEach(this::closeIfOutdated));
    }

    public RedisNodes nodes() {
        return nodes;
    }

    /** A small call to the queue's server, within that server's timeout. */
    public <T> Future<T> call(Queue queue, Function<RedisConnection, Future<T>> exchange) {
        RedisNode node = nodes.of(queue);
        return call(queue, node, node.config().timeout().toMillis(), exchange);
    }

    <T> Future<T> call(Queue queue, RedisNode node, long millis, Function<RedisConnection, Future<T>> exchange) {
        return use(queue, node, links -> links.shared().call(millis, exchange));
    }

    /** As {@link #call}, on a connection where it delays no other call, and fails none with it. */
    <T> Future<T> callApart(Queue queue, RedisNode node, long millis, Function<RedisConnection, Future<T>> exchange) {
        return use(queue, node, links -> links.apart(null).call(millis, exchange));
    }

    /** Runs a small script on the queue. */
    public Future<Response> run(Queue queue, Script.Call call) {
        return call(queue, completed(call, queue)::run);
    }

    /** As {@link #run}, but waits for replicas or the disk if the queue does. */
    public Future<Response> runAndWait(Queue queue, Script.Call call) {
        RedisNode node = nodes.of(queue);
        WaitConfig wait = queue.config().waitFor();
        long timeout = node.config().timeout().toMillis();
        return wait == null
                ? run(queue, call)
                : callAndWait(queue, node, wait, timeout, completed(call, queue)::run, any -> true);
    }

    /** As {@link #call}, but if the reply says that something was written, it comes only once the wait is over too. */
    Future<Response> callAndWait(
            Queue queue,
            RedisNode node,
            WaitConfig wait,
            long millis,
            Function<RedisConnection, Future<Response>> write,
            Predicate<Response> wrote) {
        long deadline = Deadline.now() + millis;
        // A write that is slow on its way says nothing of the replicas, which other queues wait for too.
        AtomicBoolean hadTimeToWait = new AtomicBoolean();
        Function<RedisConnection, Future<Response>> exchange = connection -> write.apply(connection)
                .onSuccess(reply -> hadTimeToWait.set(deadline - Deadline.now() >= millis / 4))
                .compose(reply -> wrote.test(reply)
                        ? DurabilityWait.await(connection, wait, deadline).map(reply)
                        : Future.succeededFuture(reply));
        return use(queue, node, links -> links.apart(wait).call(millis, exchange))
                .onFailure(failure -> {
                    RedisFault fault = RedisFault.of(failure);
                    if (hadTimeToWait.get() && (fault.is(RedisFault.TIMEOUT) || fault.is(RedisFault.UNCONFIRMED))) {
                        node.waitFailed(wait, fault);
                    }
                });
    }

    /** The deadline is for a script that must do nothing once its caller has given up. */
    private Script.Call completed(Script.Call call, Queue queue) {
        RedisNode node = nodes.of(queue);
        long deadline = node.earliestTime() + node.config().timeout().toMillis();
        return QueueKeys.withQueue(call, queue).offer("deadline", deadline);
    }

    private <T> Future<T> use(Queue queue, RedisNode node, Function<NodeLinks, Future<T>> call) {
        // The queue may have moved since the caller looked, to a server whose clock is still unknown.
        RedisFault fault = node.fault();
        if (fault != null) {
            return fault.asFailure();
        }
        closeIfOutdated(node);
        return call.apply(byNode.computeIfAbsent(node, absent -> new NodeLinks(vertx, node)))
                .andThen(result -> {
                    if (result.failed() && RedisFault.of(result.cause()).is("MOVED")) {
                        nodes.lookAgainFor(queue);
                    }
                });
    }

    private void closeIfOutdated(RedisNode node) {
        NodeLinks links = byNode.get(node);
        if (links != null && links.isOutdated()) {
            byNode.remove(node);
            links.close();
        }
    }
}
