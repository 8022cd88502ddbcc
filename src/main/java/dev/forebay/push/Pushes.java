package dev.forebay.push;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.ServerConfig;
import dev.forebay.consume.StreamConsumers;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.services.Services;
import dev.forebay.worker.Workers;
import io.micrometer.core.instrument.Meter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A gateway's pushers, which follow its configuration. They share one event loop. Safe on any thread. */
public final class Pushes {
    private final Vertx vertx;
    private final Services services;
    private final ServerConfig server;
    private final Map<Queue, Pusher> current = new ConcurrentHashMap<>();

    /** Those of earlier settings too, until their jobs are settled. */
    private final Set<Pusher> unfinished = new HashSet<>();

    private final Map<String, PushMeters> meters = new HashMap<>();
    private final Map<Queue, List<Meter>> gauges = new HashMap<>();
    private @Nullable Context loop;
    private @Nullable Workers workers;
    private @Nullable StreamConsumers consumers;
    private volatile boolean isStopping;

    public Pushes(Vertx vertx, Services services, ServerConfig server) {
        this.vertx = vertx;
        this.services = services;
        this.server = server;
    }

    public void start() {
        services.queues().follow(this::follow);
    }

    public List<PushStatus> status() {
        return current.values().stream()
                .map(Pusher::status)
                .sorted(Comparator.comparing(PushStatus::queue))
                .toList();
    }

    /** Takes no further job, and puts back those whose push outlasts the {@code grace}. */
    public synchronized Future<?> stop(Duration grace) {
        isStopping = true;
        if (loop == null) {
            return Future.succeededFuture();
        }
        Promise<Void> stopped = Promise.promise();
        loop.runOnContext(now -> {
            vertx.setTimer(grace.toMillis(), timer -> List.copyOf(unfinished).forEach(Pusher::abandon));
            Future.join(List.copyOf(unfinished).stream().map(Pusher::stop).toList())
                    .<Void>mapEmpty()
                    .onComplete(stopped);
        });
        return stopped.future();
    }

    private synchronized void follow(Queues queues) {
        Set<Queue> wanted = queues.named().stream()
                .filter(queue -> queue.config().push() != null)
                .collect(Collectors.toSet());
        if (loop == null && !wanted.isEmpty()) {
            loop = vertx.getOrCreateContext();
        }
        if (loop != null && !isStopping) {
            loop.runOnContext(now -> replaceWith(wanted));
        }
    }

    private void replaceWith(Set<Queue> wanted) {
        for (Queue queue : List.copyOf(current.keySet())) {
            if (!wanted.contains(queue)) {
                Pusher old = requireNonNull(current.remove(queue));
                old.stop().onComplete(ended -> unfinished.remove(old));
            }
        }
        services.metrics().showOnly(wanted, gauges, this::startPusher);
    }

    /** Gives its gauges. */
    private List<Meter> startPusher(Queue queue) {
        Metrics metrics = services.metrics();
        Pusher pusher = new Pusher(
                vertx,
                queue,
                sourceOf(queue),
                meters.computeIfAbsent(queue.name(), name -> new PushMeters(metrics, name)));
        current.put(queue, pusher);
        unfinished.add(pusher);
        pusher.start();
        List<Meter> shown = new ArrayList<>();
        shown.add(metrics.gauge(
                "forebay.push.running",
                "Pushes that wait for their reply",
                () -> pusher.status().running(),
                "queue",
                queue.name()));
        for (PushStatus.State state : PushStatus.State.values()) {
            shown.add(metrics.flag(
                    "forebay.push.state",
                    "1 for the state that a queue's pushes are in",
                    () -> pusher.status().state() == state,
                    "queue",
                    queue.name(),
                    "state",
                    state.label()));
        }
        return shown;
    }

    private JobSource sourceOf(Queue queue) {
        // A pusher's wait takes no client's connection.
        Semaphore places = new Semaphore(Integer.MAX_VALUE);
        if (queue.has(Feature.WORKERS)) {
            workers = workers == null ? Workers.open(vertx, services, places) : workers;
            return new JobSource.OfQueue(workers, queue);
        }
        consumers = consumers == null ? StreamConsumers.open(vertx, server, services, places) : consumers;
        return new JobSource.OfStream(
                consumers, queue, requireNonNull(queue.config().push()).group());
    }
}
