package dev.forebay.routing;

import dev.forebay.base.Clock;
import dev.forebay.base.Json;
import dev.forebay.config.Filter;
import dev.forebay.config.ServerConfig;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Split;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Picks the split that takes a job. The job is still stored and deduplicated as one of its own queue, and the script
 * that adds it to Redis ignores a split that has closed since. Safe on any thread.
 */
public final class Splits {
    private static final Logger LOG = LoggerFactory.getLogger(Splits.class);
    private static final long SUSPENSION_MILLIS = 10_000;

    private static final class Open {
        final Filter filter;
        volatile Split split;
        volatile long until;
        volatile long suspendedUntil = Long.MIN_VALUE;

        Open(Split split) {
            this.split = split;
            this.filter = SplitFilter.parse(Json.tree(split.filter()));
        }
    }

    private final ServerConfig server;
    private final Metrics metrics;
    private final Clock clock;
    private final Evaluator evaluator;
    private volatile Map<String, List<Open>> byQueue = Map.of();

    public Splits(ServerConfig server, Metrics metrics, Clock clock) {
        this.server = server;
        this.metrics = metrics;
        this.clock = clock;
        this.evaluator = new Evaluator(clock);
    }

    /** Takes the splits as read at a time on the monotonic clock. It compiles filters, so not on an event loop. */
    void observe(List<Split> splits, long readAt) {
        Map<String, Open> known = new HashMap<>();
        byQueue.values().forEach(ofQueue -> ofQueue.forEach(open -> known.put(open.split.id(), open)));
        Map<String, List<Open>> next = new HashMap<>();
        for (Split split : splits) {
            if (split.isOpen()) {
                Open open = known.computeIfAbsent(split.id(), id -> new Open(split));
                open.split = split;
                open.until = readAt + split.ttlLeftMillis();
                next.computeIfAbsent(split.queue(), queue -> new ArrayList<>()).add(open);
            }
        }
        byQueue = next;
    }

    /** Never fails: whatever goes wrong with a split leaves the jobs on their usual way. */
    public Future<List<RoutedJob>> divert(List<RoutedJob> jobs, RequestVariables request) {
        Map<String, List<Open>> open = byQueue;
        if (open.isEmpty()
                || jobs.stream().noneMatch(job -> open.containsKey(job.queue().name()))) {
            return Future.succeededFuture(jobs);
        }
        return evaluator
                .run(() -> {
                    Evaluation evaluation = new Evaluation(server, request);
                    return jobs.stream()
                            .map(job -> pick(job, open.getOrDefault(job.queue().name(), List.of()), evaluation))
                            .toList();
                })
                .otherwise(jobs);
    }

    private RoutedJob pick(RoutedJob routed, List<Open> splits, Evaluation evaluation) {
        // A flow's jobs name each other's keys, so none of them can move to a split and back.
        List<Open> matching = routed.job().options().isFlow()
                ? List.of()
                : splits.stream()
                        .filter(open -> takes(open, routed, evaluation))
                        .toList();
        if (matching.isEmpty()) {
            return routed;
        }
        count("forebay.split.matches", "Jobs that a split matched", routed);
        Open chosen = matching.get(ThreadLocalRandom.current().nextInt(matching.size()));
        return routed.with(routed.job().divertedTo(chosen.split.id()));
    }

    private boolean takes(Open open, RoutedJob routed, Evaluation evaluation) {
        long now = clock.monotonicMillis();
        try {
            boolean applies = now < open.until && now >= open.suspendedUntil && open.split.isOf(routed.queue());
            return applies && evaluation.admits(open.filter, routed.input());
        } catch (EvaluationFailure failure) {
            count("forebay.split.faults", "Jobs that a split's expression failed on", routed);
            // One developer's mistake must not slow down every job of the queue.
            if (failure.isRunaway()) {
                open.suspendedUntil = now + SUSPENSION_MILLIS;
                long seconds = SUSPENSION_MILLIS / 1000;
                LOG.warn("The split {} takes no job for {} s: {}", open.split.id(), seconds, failure.getMessage());
            }
            return false;
        }
    }

    private void count(String name, String description, RoutedJob routed) {
        metrics.count(name, description, "queue", routed.queue().config().label());
    }
}
