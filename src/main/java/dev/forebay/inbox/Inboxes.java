package dev.forebay.inbox;

import static java.util.Objects.requireNonNull;

import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.RedisLinks;
import dev.forebay.routing.Splits;
import dev.forebay.services.Services;
import dev.forebay.worker.EventFeeds;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A gateway's movers, which follow its configuration. They share one event loop. Safe on any thread. */
public final class Inboxes {
    private final Vertx vertx;
    private final Services services;
    private final Splits splits;
    private final Map<Queue, Mover> movers = new ConcurrentHashMap<>();
    private @Nullable Context loop;
    private Mover.@Nullable Means means;

    public Inboxes(Vertx vertx, Services services, Splits splits) {
        this.vertx = vertx;
        this.services = services;
        this.splits = splits;
    }

    public void start() {
        services.queues().follow(this::follow);
    }

    /** By queue, why Redis refuses to move the jobs of its inbox. */
    public Map<String, String> refusals() {
        Map<String, String> refusals = new TreeMap<>();
        movers.forEach((queue, mover) -> refusals.compute(queue.name(), (name, none) -> mover.refusal()));
        return refusals;
    }

    private synchronized void follow(Queues queues) {
        List<Queue> wanted = queues.named().stream()
                .filter(queue -> queue.inboxKey() != null)
                .toList();
        if (loop == null && !wanted.isEmpty()) {
            loop = vertx.getOrCreateContext();
        }
        if (loop != null) {
            loop.runOnContext(now -> replaceWith(wanted));
        }
    }

    private void replaceWith(List<Queue> wanted) {
        if (means == null) {
            RedisLinks links = new RedisLinks(vertx, services.redis());
            means = new Mover.Means(vertx, links, new EventFeeds(vertx, services.redis()), splits, services.metrics());
        }
        for (Queue queue : List.copyOf(movers.keySet())) {
            if (!wanted.contains(queue)) {
                requireNonNull(movers.remove(queue)).stop();
            }
        }
        for (Queue queue : wanted) {
            if (!movers.containsKey(queue)) {
                Mover mover = new Mover(means, queue);
                movers.put(queue, mover);
                mover.start();
            }
        }
    }
}
