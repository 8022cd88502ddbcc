package dev.forebay.maintenance;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.ServerIds;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the outbox and each Redis agreed on which Redis that is. Any number of gateways may do so at once. */
public final class RedisIdentifier {
    private static final Logger LOG = LoggerFactory.getLogger(RedisIdentifier.class);
    private static final long INTERVAL_MILLIS = 200;

    private final Vertx vertx;
    private final Destinations destinations;
    private final Outbox outbox;
    private final ServerIds redis;
    private final RedisNodes nodes;
    private final Map<String, Long> seenAt = new HashMap<>();
    private boolean stopped;

    public RedisIdentifier(Vertx vertx, Destinations destinations, Outbox outbox, RedisLinks links) {
        this.vertx = vertx;
        this.destinations = destinations;
        this.outbox = outbox;
        this.redis = new ServerIds(links);
        this.nodes = links.nodes();
    }

    /** Completes after one try for each Redis, and goes on until it is stopped. */
    public Future<?> start(Queues queues) {
        Map<RedisConfig, Queue> onePerLogin = new HashMap<>();
        queues.entries().forEach(entry -> onePerLogin.putIfAbsent(entry.redis(), new Queue(entry.label(), entry)));
        Map<String, Deque<Queue>> byServer = onePerLogin.values().stream()
                .collect(Collectors.groupingBy(Queue::serverAddress, Collectors.toCollection(ArrayDeque::new)));
        return Future.join(byServer.values().stream()
                .map(ofServer -> nodes.probed(ofServer.getFirst()).transform(probed -> identify(ofServer)))
                .toList());
    }

    public void stop() {
        stopped = true;
    }

    /**
     * A failure leaves the Redis known by its address, and the probes report its cause. The logins take turns, since
     * one may be refused, or have no right to the ids.
     */
    private Future<Void> identify(Deque<Queue> ofServer) {
        if (stopped) {
            return Future.succeededFuture();
        }
        Queue queue = ofServer.removeFirst();
        ofServer.addLast(queue);
        return destinations
                .serverOf(outbox, queue)
                .compose(known -> redis.identify(
                        queue,
                        new ServerIds.Sighting(
                                known.ids(),
                                known.confirmed()
                                        ? seenAt.getOrDefault(queue.serverAddress(), ServerIds.Sighting.UNKNOWN)
                                        : ServerIds.Sighting.NEVER)))
                .compose(seen -> destinations
                        .confirm(outbox, queue, seen.ids())
                        .onSuccess(stored -> seenAt.put(queue.serverAddress(), seen.at())))
                .onFailure(failure -> LOG.debug(
                        "Redis {} was not identified: {}",
                        queue.serverAddress(),
                        RedisFault.of(failure).detail()))
                .otherwiseEmpty()
                .onComplete(done -> vertx.setTimer(INTERVAL_MILLIS, id -> identify(ofServer)));
    }
}
