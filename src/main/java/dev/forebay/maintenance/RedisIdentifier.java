package dev.forebay.maintenance;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.ServerIds;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the outbox and each Redis agreed on which Redis that is. Any number of gateways may do so at once. */
public final class RedisIdentifier {
    private static final Logger LOG = LoggerFactory.getLogger(RedisIdentifier.class);

    private final Vertx vertx;
    private final QueueRegistry queues;
    private final Destinations destinations;
    private final Outbox outbox;
    private final ServerIds redis;
    private final RedisNodes nodes;
    private final Map<String, Long> seenAt = new HashMap<>();
    private final Map<String, Integer> tries = new HashMap<>();
    private final Set<String> underWay = new HashSet<>();

    RedisIdentifier(Vertx vertx, QueueRegistry queues, Destinations destinations, Outbox outbox, RedisLinks links) {
        this.vertx = vertx;
        this.queues = queues;
        this.destinations = destinations;
        this.outbox = outbox;
        this.redis = new ServerIds(links);
        this.nodes = links.nodes();
    }

    /** Does not wait for the answers, so that a slow Redis delays no other. */
    Future<?> run() {
        identifyEach();
        return Future.succeededFuture();
    }

    /** Completes after one try for each Redis that has none under way. */
    Future<?> identifyEach() {
        Map<RedisConfig, Queue> onePerLogin = new LinkedHashMap<>();
        queues.current()
                .entries()
                .forEach(entry -> onePerLogin.putIfAbsent(entry.redis(), new Queue(entry.label(), entry)));
        List<Future<?>> begun = new ArrayList<>();
        onePerLogin.values().stream()
                .collect(Collectors.groupingBy(Queue::serverAddress))
                .forEach((address, logins) -> {
                    if (underWay.add(address)) {
                        // The logins take turns, since one may be refused, or have no right to the ids.
                        Queue queue =
                                logins.get(Math.floorMod(tries.merge(address, 1, Integer::sum) - 1, logins.size()));
                        begun.add(nodes.probed(vertx, queue)
                                .transform(probed -> identify(queue))
                                .onComplete(done -> underWay.remove(address)));
                    }
                });
        return Future.join(begun);
    }

    /** A failure leaves the Redis known by its address, and the probes report its cause. */
    private Future<Void> identify(Queue queue) {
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
                .otherwiseEmpty();
    }
}
