package dev.forebay.redis;

import dev.forebay.base.Deadline;
import dev.forebay.queue.Queue;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.CommandSender;
import dev.forebay.redis.client.DurabilityWait;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;

/** One event loop's connections to Redis. */
public final class RedisLinks {
    private static final long EVICTION_MILLIS = 10_000;
    private static final long MORE_TIME_APART_MILLIS = 2000;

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
    public <T> Future<T> call(Queue queue, Function<CommandSender, Future<T>> exchange) {
        RedisNode node = nodes.of(queue);
        return call(queue, node, node.timeoutMillis(), false, exchange);
    }

    /** A call that goes {@code apart} has a connection where it delays no other call, and fails none with it. */
    <T> Future<T> call(
            Queue queue, RedisNode node, long millis, boolean apart, Function<CommandSender, Future<T>> exchange) {
        return use(queue, node, links -> (apart ? links.apart(null) : links.shared()).call(millis, exchange));
    }

    /** Runs a small script on the queue. */
    public Future<Response> run(Queue queue, Script.Call call) {
        return call(queue, completed(call, queue)::run);
    }

    /** As {@link #run}, for a script that replies with names and values. */
    public Future<ScriptReply> ask(Queue queue, Script.Call call) {
        return run(queue, call).map(ScriptReply::new);
    }

    /** As {@link #ask}, for a script whose arguments or reply may be large. It has {@link #timeoutApart}. */
    public Future<ScriptReply> askApart(Queue queue, Script.Call call) {
        long millis = timeoutApart(queue);
        return call(queue, nodes.of(queue), millis, true, completed(call, queue, millis)::run)
                .map(ScriptReply::new);
    }

    public long timeoutApart(Queue queue) {
        return nodes.of(queue).timeoutMillis() + MORE_TIME_APART_MILLIS;
    }

    /**
     * Runs a {@link Script#forEachQueue} script on queues of one server, and gives an answer for each.
     *
     * @param arguments adds the columns of the queue with that index
     */
    public Future<List<String>> askEach(Script script, List<Queue> queues, ObjIntConsumer<Script.Call> arguments) {
        String policy = DurableDriver.of(queues.get(0)).policy();
        Script.Call call = script.with("policy", policy);
        for (int i = 0; i < queues.size(); i++) {
            DurableDriver driver = DurableDriver.of(queues.get(i));
            call.row()
                    .column("queue", driver.scriptKey(queues.get(i)))
                    .offerColumn("slots", QueueKeys.slotsKey(queues.get(i)))
                    .column("policy", driver.policy().equals(policy) ? null : driver.policy());
            policy = driver.policy();
            arguments.accept(call, i);
        }
        return call(queues.get(0), call::run)
                .map(answers -> answers.stream().map(Response::toString).toList());
    }

    /** As {@link #run}, but waits for replicas or the disk if the queue does. */
    public Future<Response> runAndWait(Queue queue, Script.Call call) {
        RedisNode node = nodes.of(queue);
        WaitConfig wait = queue.config().waitFor();
        return wait == null
                ? run(queue, call)
                : callAndWait(queue, node, wait, node.timeoutMillis(), completed(call, queue)::run, any -> true);
    }

    /** As {@link #call}, but if the reply says that something was written, it comes only once the wait is over too. */
    Future<Response> callAndWait(
            Queue queue,
            RedisNode node,
            WaitConfig wait,
            long millis,
            Function<CommandSender, Future<Response>> write,
            Predicate<Response> wrote) {
        long deadline = Deadline.now() + millis;
        // A write that is slow on its way says nothing of the replicas, which other queues wait for too.
        AtomicBoolean hadTimeToWait = new AtomicBoolean();
        Function<CommandSender, Future<Response>> exchange = connection -> write.apply(connection)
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

    private Script.Call completed(Script.Call call, Queue queue) {
        return completed(call, queue, nodes.of(queue).timeoutMillis());
    }

    /** The deadline is for a script that must do nothing once its caller has given up. */
    private Script.Call completed(Script.Call call, Queue queue, long millis) {
        return QueueKeys.withQueue(call, queue)
                .offer("deadline", nodes.of(queue).earliestTime() + millis);
    }

    private <T> Future<T> use(Queue queue, RedisNode node, Function<NodeLinks, Future<T>> call) {
        // The queue may have moved since the caller looked, to a server whose clock is still unknown.
        RedisFault fault = node.fault();
        if (fault != null) {
            return fault.asFailure();
        }
        closeIfOutdated(node);
        NodeLinks links = byNode.computeIfAbsent(node, absent -> new NodeLinks(vertx, node));
        return call.apply(links).andThen(result -> {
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
