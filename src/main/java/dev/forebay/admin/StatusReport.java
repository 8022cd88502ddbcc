package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.store.PostgresConfig;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.intake.Intakes;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.job.Status;
import dev.forebay.metrics.IdempotencyMetrics;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.queue.Split;
import dev.forebay.redis.QueueCounts;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.routing.SplitWatcher;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The body of {@code /admin/v1/status}. It never asks Postgres, nor a Redis that is known to be down. */
record StatusReport(
        PostgresConfig postgres,
        QueueRegistry queues,
        Metrics metrics,
        Intakes intakes,
        RedisLinks links,
        SplitWatcher splits,
        BacklogBreakdown breakdown,
        BooleanSupplier ready) {
    /** A pattern can bring any number of queues. */
    private static final int MOST_QUEUES_COUNTED_IN_REDIS = 200;

    void send(AdminExchange exchange) {
        ObjectNode status = Json.object().put("ready", ready.getAsBoolean());
        status.set("redis", ReplyJson.array(links.nodes().all(), this::describe));
        String outboxFault = intakes.outboxFault();
        status.putObject("postgres")
                .put("server", postgres.url().address())
                .put("up", outboxFault == null)
                .put("fault", outboxFault);
        Future<?> counted = Future.join(addQueues(status.putArray("queues")), addSplits(status.putArray("splits")));
        status.putObject("totals")
                .put("enqueued", metrics.answered(Status.ENQUEUED))
                .put("deferred", metrics.answered(Status.DEFERRED))
                .put("replayed", metrics.replayed())
                .put("failed", metrics.answered(Status.FAILED));
        // A count that fails is left out.
        counted.onComplete(anyhow -> exchange.reply(200, status));
    }

    private ObjectNode describe(RedisNode node) {
        RedisFault fault = node.fault();
        ObjectNode idempotency = describe(metrics.idempotency().ofServer(node.address()))
                .put("forgotten", metrics.idempotency().forgottenOn(node.address()))
                .put("forgetAbovePercent", node.config().forgetAbove());
        return Json.object()
                .put("server", node.address())
                .put("up", fault == null)
                .put("fault", fault == null ? null : fault.detail())
                .put("spilling", node.memory().isSpilling())
                .put("usedBytes", node.memory().used())
                .put("limitBytes", node.memory().limit())
                .put("spillAbovePercent", node.config().spillAbove())
                .put("resumeBelowPercent", node.config().resumeBelow())
                .set("idempotency", idempotency);
    }

    private static ObjectNode describe(IdempotencyMetrics.Size size) {
        return Json.object().put("records", size.records()).put("bytes", size.bytes());
    }

    private Future<?> addQueues(ArrayNode list) {
        Map<String, OutboxGauges.Totals> byName = new TreeMap<>(intakes.gauges().byName());
        queues.current()
                .namedAnd(links.nodes().streams().inUse())
                .forEach(queue -> byName.putIfAbsent(queue.name(), OutboxGauges.Totals.NONE));
        List<Future<?>> counting = new ArrayList<>();
        byName.forEach((name, rows) -> {
            Queue queue = queues.find(name);
            ObjectNode entry = list.addObject()
                    .put("queue", name)
                    .put("known", queue != null)
                    .put("type", queue == null ? null : queue.config().type().label())
                    .put("pending", rows.forFault().rows())
                    .put("oldestAgeSeconds", rows.forFault().oldestAgeSeconds())
                    .put("held", rows.byPolicy().rows())
                    .put("heldAgeSeconds", rows.byPolicy().oldestAgeSeconds())
                    .put("parked", rows.parked())
                    .put("expired", rows.expired())
                    .put("paused", rows.paused())
                    .put("stalled", queue != null && metrics.of(queue.config()).isStalled(name))
                    .put("unconfirmed", queue == null ? null : whyUnconfirmed(queue))
                    .putNull("inRedis");
            entry.set("idempotency", describe(metrics.idempotency().ofQueue(name)));
            Backlog foreign = intakes.gauges().foreign().get(name);
            if (foreign != null) {
                entry.put("destination", foreign.destination());
            }
            if (queue != null) {
                breakdown.addTo(entry, queue);
            }
            if (queue != null && counting.size() < MOST_QUEUES_COUNTED_IN_REDIS) {
                if (queue.has(Feature.CONSUMER_GROUPS)) {
                    counting.add(new ConsumerGroups(links)
                            .list(queue)
                            .map(groups -> entry.set("consumerGroups", ReplyJson.array(groups, ReplyJson::of))));
                }
                counting.add(new QueueCounts(links).of(queue, null).map(jobs -> addCounts(entry, jobs)));
            }
        });
        return Future.join(counting);
    }

    /** Null unless the server is up, but fails to confirm this queue's writes on its replicas or its disk. */
    private @Nullable String whyUnconfirmed(Queue queue) {
        RedisNode node = links.nodes().of(queue);
        RedisFault fault = node.faultFor(queue.config());
        return fault == null || node.fault() != null ? null : fault.detail();
    }

    private Future<?> addSplits(ArrayNode list) {
        List<Future<?>> counting = new ArrayList<>();
        for (Split split : splits.latest()) {
            Queue queue = split.own();
            ObjectNode entry = ReplyJson.of(split).putNull("inRedis");
            list.add(entry);
            if (queue != null) {
                counting.add(new QueueCounts(links).of(queue, split).map(jobs -> addCounts(entry, jobs)));
            }
        }
        return Future.join(counting);
    }

    private static ObjectNode addCounts(ObjectNode entry, Object counts) {
        return entry.set("inRedis", Json.MAPPER.valueToTree(counts));
    }
}
