package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Periodic;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.metrics.GaugeTable;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Counts the backlog of each queue with a waiting limit by priority and by group, for the status and the metrics. That
 * reads the whole backlog, so it has a connection of its own and rests twenty times as long as it works.
 */
final class BacklogBreakdown {
    private static final int REST_PER_WORK = 20;
    private static final int MOST_SHOWN = 10;
    /** Producers choose the priorities, so the metric groups them into bands to keep its series few. */
    private static final NavigableMap<Integer, String> BANDS =
            new TreeMap<>(Map.of(0, "0", 1, "1", 2, "2-9", 10, "10-99", 100, "100-999", 1000, "1000+"));

    private record Backlog(SortedMap<Integer, Long> byPriority, GroupStore.Summary groups) {
        static final Backlog NONE = new Backlog(new TreeMap<>(), GroupStore.Summary.NONE);
    }

    private final Vertx vertx;
    private final Services services;
    private final OutboxGauges rows;
    private final Outbox outbox;
    private final GaugeTable byPriority;
    private final GaugeTable largestGroup;
    private final GaugeTable limitedGroups;
    private final Map<Queue, Backlog> latest = new HashMap<>();
    private long workedMillis;

    BacklogBreakdown(Vertx vertx, Services services, OutboxGauges rows) {
        this.vertx = vertx;
        this.services = services;
        this.rows = rows;
        this.outbox = services.destinations().connect(vertx, "census", 1);
        Metrics metrics = services.metrics();
        this.byPriority = metrics.table(
                "forebay.outbox.pending.by.priority",
                "Ready jobs held by a queue's waiting limit",
                "queue",
                "priority");
        this.largestGroup = metrics.table(
                "forebay.groups.largest.pending", "Ready jobs of the largest group in the outbox", "queue");
        this.limitedGroups =
                metrics.table("forebay.groups.limited", "Groups with more ready jobs than they may release", "queue");
    }

    Future<Void> count() {
        List<Queue> due = rows.byName().keySet().stream()
                .flatMap(name -> Stream.ofNullable(services.queues().find(name)))
                .filter(queue -> queue.waitingLimit() > 0 && hasBacklog(queue))
                .toList();
        latest.keySet().retainAll(Set.copyOf(due));
        long began = services.clock().monotonicMillis();
        return Periodic.inTurn(vertx, due, this::count).onComplete(counted -> {
            publish();
            workedMillis = services.clock().monotonicMillis() - began;
        });
    }

    long pauseMillis(long least) {
        return Math.max(least, REST_PER_WORK * workedMillis);
    }

    void addTo(ObjectNode status, Queue queue) {
        Backlog backlog = hasBacklog(queue) ? latest.getOrDefault(queue, Backlog.NONE) : Backlog.NONE;
        if (queue.waitingLimit() > 0) {
            ArrayNode priorities = status.putArray("priorities");
            backlog.byPriority().entrySet().stream()
                    .limit(2 * MOST_SHOWN)
                    .forEach(count -> priorities
                            .addObject()
                            .put("priority", count.getKey())
                            .put("deferred", count.getValue()));
        }
        if (queue.config().release().groups() != null) {
            status.set("groups", ReplyJson.of(backlog.groups()));
        }
    }

    private boolean hasBacklog(Queue queue) {
        OutboxGauges.Totals totals = rows.byName().get(queue.name());
        return totals != null && totals.pending() > 0;
    }

    /** A count that fails leaves the last one standing. */
    private Future<?> count(Queue queue) {
        return outbox.jobs()
                .count(queue, null)
                .compose(counts -> (queue.config().release().groups() == null
                                ? Future.succeededFuture(GroupStore.Summary.NONE)
                                : outbox.groups().summarize(queue, MOST_SHOWN))
                        .onSuccess(summary -> latest.put(queue, new Backlog(counts.byPriority(), summary))));
    }

    private void publish() {
        Map<List<String>, Double> banded = new HashMap<>();
        Map<List<String>, Double> largest = new HashMap<>();
        Map<List<String>, Double> limited = new HashMap<>();
        latest.forEach((queue, backlog) -> {
            String label = queue.config().label();
            backlog.byPriority()
                    .forEach((priority, count) -> banded.merge(
                            List.of(label, BANDS.floorEntry(priority).getValue()), (double) count, Double::sum));
            backlog.groups().largest().stream().findFirst().ifPresent(first -> {
                largest.merge(List.of(label), (double) first.pending(), Math::max);
                limited.merge(List.of(label), (double) backlog.groups().limited(), Double::sum);
            });
        });
        byPriority.show(banded);
        largestGroup.show(largest);
        limitedGroups.show(limited);
    }
}
