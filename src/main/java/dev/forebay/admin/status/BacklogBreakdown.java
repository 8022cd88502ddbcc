package dev.forebay.admin.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Periodic;
import dev.forebay.base.Rota;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.intake.OutboxGauges.Totals;
import dev.forebay.metrics.GaugeTable;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts the backlog of each queue with a waiting limit by priority and by group, for the status and the metrics. That
 * reads the whole backlog, so it has a connection of its own, rests fifty times as long as it works, and leaves alone
 * the backlogs that have not changed.
 */
final class BacklogBreakdown {
    private static final int REST_PER_WORK = 50;

    /** A count also takes long while the outbox is frozen or locked, which must not stop the figures for an hour. */
    private static final long LONGEST_REST_MILLIS = 60_000;

    private static final int MOST_SHOWN = 10;
    /** Producers choose the priorities, so the metric groups them into bands to keep its series few. */
    private static final NavigableMap<Integer, String> BANDS =
            new TreeMap<>(Map.of(0, "0", 1, "1", 2, "2-9", 10, "10-99", 100, "100-999", 1000, "1000+"));

    /** Small backlogs share a statement, up to about this many rows. */
    private static final int ROWS_AT_ONCE = 20_000;

    /** What a backlog costs before its first row, in rows. */
    private static final int ROWS_PER_BACKLOG = 20;

    private static final int CHANGED_SUMMARIES_PER_RUN = 40;

    /** Time alone changes which groups are limited, so unchanged backlogs take turns as well. */
    private static final int OTHER_SUMMARIES_PER_RUN = 10;

    /** What was found when the backlog had that {@link OutboxGauges.Totals#version}. */
    private record Count<T>(long version, T value) {}

    private final Vertx vertx;
    private final Services services;
    private final OutboxGauges rows;
    private final Outbox outbox;
    private final GaugeTable byPriority;
    private final GaugeTable largestGroup;
    private final GaugeTable limitedGroups;
    private final GaugeTable failedGroups;
    private final Map<String, Count<SortedMap<Integer, Long>>> priorities = new HashMap<>();
    private final Map<String, Count<GroupStore.Summary>> groups = new HashMap<>();
    private Map<String, Totals> limited = Map.of();
    private final Rota<String> changedGroups =
            new Rota<>(() -> grouped().filter(name -> hasChanged(name, groups)).toList());
    private final Rota<String> allGroups = new Rota<>(() -> grouped().toList());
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
        this.limitedGroups = metrics.table(
                "forebay.groups.limited", "Groups whose ready jobs a rate limit or a hold keeps back", "queue");
        this.failedGroups =
                metrics.table("forebay.groups.failed", "Groups whose ready jobs a failed job keeps back", "queue");
    }

    Future<Void> count() {
        limited = rows.byName().entrySet().stream()
                .filter(entry -> entry.getValue().pending() > 0 && hasWaitingLimit(entry.getValue()))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        priorities.keySet().retainAll(limited.keySet());
        groups.keySet().retainAll(grouped().collect(Collectors.toSet()));
        Set<String> toSummarize = new HashSet<>(changedGroups.next(CHANGED_SUMMARIES_PER_RUN));
        toSummarize.addAll(allGroups.next(OTHER_SUMMARIES_PER_RUN));
        long began = services.clock().monotonicMillis();
        // A count that fails leaves the last one standing.
        return Periodic.inTurn(vertx, changedPages(), this::countPriorities)
                .compose(counted -> Periodic.inTurn(vertx, toSummarize, this::summarize))
                .onComplete(counted -> {
                    publish();
                    workedMillis = services.clock().monotonicMillis() - began;
                });
    }

    long pauseMillis(long least) {
        return Math.max(least, restAfter(workedMillis));
    }

    static long restAfter(long workedMillis) {
        return Math.min(REST_PER_WORK * workedMillis, LONGEST_REST_MILLIS);
    }

    void addTo(ObjectNode status, Queue queue) {

        if (queue.waitingLimit() > 0) {
            ArrayNode shown = status.putArray("priorities");
            Count<SortedMap<Integer, Long>> counted = priorities.get(queue.name());
            if (hasBacklog(queue) && counted != null) {
                counted.value().entrySet().stream()
                        .limit(2 * MOST_SHOWN)
                        .forEach(count -> shown.addObject()
                                .put("priority", count.getKey())
                                .put("deferred", count.getValue()));
            }
        }
        if (queue.config().release().groups() != null) {
            status.set("groups", ReplyJson.of(groupsOf(queue)));
        }
    }

    GroupStore.Summary groupsOf(Queue queue) {
        Count<GroupStore.Summary> summary = groups.get(queue.name());
        return summary != null && hasBacklog(queue) ? summary.value() : GroupStore.Summary.NONE;
    }

    private boolean hasBacklog(Queue queue) {
        return rows.byName().getOrDefault(queue.name(), Totals.NONE).pending() > 0;
    }

    private static boolean hasWaitingLimit(Totals totals) {
        Queue queue = totals.depth().backlog().ownQueue();
        return queue != null && queue.waitingLimit() > 0;
    }

    private Totals totalsOf(String name) {
        return requireNonNull(limited.get(name));
    }

    private Queue queueOf(String name) {
        return requireNonNull(totalsOf(name).depth().backlog().ownQueue());
    }

    private Stream<String> grouped() {
        return limited.keySet().stream()
                .filter(name -> queueOf(name).config().release().groups() != null);
    }

    private boolean hasChanged(String name, Map<String, ? extends Count<?>> counts) {
        Count<?> last = counts.get(name);
        return last == null || last.version() != totalsOf(name).version();
    }

    private List<List<Totals>> changedPages() {
        List<List<Totals>> pages = new ArrayList<>();
        long room = 0;
        for (String name : limited.keySet()) {
            if (hasChanged(name, priorities)) {
                if (room <= 0) {
                    pages.add(new ArrayList<>());
                    room = ROWS_AT_ONCE;
                }
                pages.get(pages.size() - 1).add(totalsOf(name));
                room -= ROWS_PER_BACKLOG + totalsOf(name).pending();
            }
        }
        return pages;
    }

    private Future<?> countPriorities(List<Totals> page) {
        List<String> keys =
                page.stream().map(totals -> totals.depth().backlog().key()).toList();
        return outbox.surveys().priorities(keys).onSuccess(counts -> {
            for (Totals totals : page) {
                Backlog backlog = totals.depth().backlog();
                priorities.put(
                        backlog.name(),
                        new Count<>(totals.version(), counts.getOrDefault(backlog.key(), new TreeMap<>())));
            }
        });
    }

    private Future<?> summarize(String name) {
        Totals totals = limited.get(name);
        return totals == null
                ? Future.succeededFuture()
                : outbox.groups()
                        .summarize(queueOf(name), MOST_SHOWN)
                        .onSuccess(summary -> groups.put(name, new Count<>(totals.version(), summary)));
    }

    private void publish() {
        Map<List<String>, Double> banded = new HashMap<>();
        Map<List<String>, Double> largest = new HashMap<>();
        Map<List<String>, Double> atLimit = new HashMap<>();
        Map<List<String>, Double> failed = new HashMap<>();
        priorities.forEach((name, counted) -> counted.value()
                .forEach((priority, count) -> banded.merge(
                        List.of(
                                queueOf(name).config().label(),
                                BANDS.floorEntry(priority).getValue()),
                        (double) count,
                        Double::sum)));
        groups.forEach((name, summary) -> summary.value().largest().stream()
                .findFirst()
                .ifPresent(first -> {
                    List<String> label = List.of(queueOf(name).config().label());
                    largest.merge(label, (double) first.pending(), Math::max);
                    atLimit.merge(label, (double) summary.value().limited(), Double::sum);
                    failed.merge(label, (double) summary.value().failed(), Double::sum);
                }));
        byPriority.show(banded);
        largestGroup.show(largest);
        limitedGroups.show(atLimit);
        failedGroups.show(failed);
    }
}
