package dev.forebay.admin.status;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.store.DiskConfig;
import dev.forebay.config.store.PostgresConfig;
import dev.forebay.intake.Intakes;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.intake.WatchedOutbox;
import dev.forebay.job.ConsumerGroup;
import dev.forebay.job.Status;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.ReplayStates;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueCounts;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.StreamActivity;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes snapshots. It asks no store that is known to be down, and reads nothing from Postgres. */
record Observer(
        Services services, Intakes intakes, RedisLinks links, GatewayState gateway, BacklogBreakdown breakdown) {
    /** A pattern can bring any number of queues. */
    private static final int MOST_QUEUES_COUNTED_IN_REDIS = 200;

    Future<Snapshot> snapshot() {
        Metrics metrics = services.metrics();
        Long outboxAge = intakes.gauges().millisSinceReading();
        List<Future<QueueStatus>> queues = observeQueues();
        Map<String, SourceMetrics> sources = new TreeMap<>();
        gateway.config().sources().keySet().forEach(name -> sources.put(name, metrics.ofSource(name)));
        PostgresConfig server = gateway.config().postgres();
        DiskConfig folder = gateway.config().disk();
        Future<OutboxStatus> postgres = server == null
                ? Future.succeededFuture()
                : test(intakes.postgres(), server.url().address());
        Future<OutboxStatus> disk = folder == null
                ? Future.succeededFuture()
                : test(intakes.disk(), folder.path().toString());
        return Future.all(postgres, disk)
                .compose(tested -> Future.all(queues))
                .map(observed -> new Snapshot(
                        gateway.isReady(),
                        gateway.configMistakes(),
                        links.nodes().all(),
                        postgres.result(),
                        disk.result(),
                        gateway.diskUsage(),
                        outboxAge,
                        observed.list(),
                        sources,
                        metrics.incidents().all(),
                        metrics.answered(Status.FAILED),
                        gateway.history(),
                        gateway.tenants(),
                        gateway.pushes(),
                        gateway.inboxRefusals()));
    }

    private static Future<OutboxStatus> test(@Nullable WatchedOutbox outbox, String place) {
        return requireNonNull(outbox).test().map(isInTime -> new OutboxStatus(place, outbox.fault(), !isInTime));
    }

    private List<Future<QueueStatus>> observeQueues() {
        StreamActivity streams = links.nodes().streams();
        Set<String> matched = new HashSet<>(streams.inUse());
        streams.groups().keySet().forEach(stream -> matched.add(stream.name()));
        Map<String, OutboxGauges.Totals> byName = new TreeMap<>(intakes.gauges().byName());
        services.queues()
                .current()
                .namedAnd(matched)
                .forEach(queue -> byName.putIfAbsent(queue.name(), OutboxGauges.Totals.NONE));
        List<Future<QueueStatus>> observed = new ArrayList<>();
        int counted = 0;
        for (Map.Entry<String, OutboxGauges.Totals> entry : byName.entrySet()) {
            Queue queue = services.queues().find(entry.getKey());
            OutboxGauges.Totals rows = entry.getValue();
            observed.add(
                    queue == null
                            ? Future.succeededFuture(new QueueStatus(
                                    entry.getKey(), null, rows, rows.forFault(), rows.byPolicy(), null, null))
                            : observe(queue, rows, counted++ < MOST_QUEUES_COUNTED_IN_REDIS));
        }
        return observed;
    }

    /** What Redis is not asked for, or does not give, stays unknown. */
    private Future<QueueStatus> observe(Queue queue, OutboxGauges.Totals rows, boolean asksRedis) {
        ReplayStates replays = services.metrics().of(queue.config()).replays();
        RedisNode node = links.nodes().of(queue);
        Future<Map<String, Long>> counts = asksRedis ? new QueueCounts(links).of(queue) : Future.succeededFuture();
        Future<List<ConsumerGroup>> groups = asksRedis && queue.has(Feature.CONSUMER_GROUPS)
                ? new ConsumerGroups(links).list(queue)
                : Future.succeededFuture(
                        node.fault() == null ? links.nodes().streams().groups().get(queue) : null);
        return Future.join(counts, groups).otherwiseEmpty().map(anyhow -> {
            RedisFault fault = counts.failed() && node.fault() == null ? RedisFault.of(counts.cause()) : null;
            String refusal = fault != null && fault.isOfTheQueue() ? fault.detail() : null;
            QueueStatus.Own own = new QueueStatus.Own(queue, node, replays, refusal, breakdown.groupsOf(queue));
            return new QueueStatus(
                    queue.name(), own, rows, rows.forFault(), rows.byPolicy(), counts.result(), groups.result());
        });
    }
}
