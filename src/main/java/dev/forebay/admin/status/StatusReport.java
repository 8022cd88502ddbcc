package dev.forebay.admin.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Clock;
import dev.forebay.base.Json;
import dev.forebay.base.Periodic;
import dev.forebay.base.Texts;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.intake.Intakes;
import dev.forebay.job.Status;
import dev.forebay.job.Verdict;
import dev.forebay.metrics.IdempotencyMetrics;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.outbox.DiskUsage;
import dev.forebay.queue.Split;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.bullmq.TemporaryQueues;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.routing.Splits;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The body of {@code /admin/v1/status}. It lives on the admin port's event loop. */
public final class StatusReport {
    private static final List<String> FROM_THE_OUTBOX =
            Texts.words("pending oldestAgeSeconds held heldAgeSeconds scheduled parked expired paused");

    /** Tells this gateway from the others behind one address, and from itself before a restart. */
    private final String id =
            HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());

    private final Clock clock;
    private final long startedAt;
    private final Metrics metrics;
    private final RedisLinks links;
    private final Splits splits;
    private final Observer observer;
    private final BacklogBreakdown breakdown;

    public StatusReport(
            Vertx vertx, Services services, Intakes intakes, RedisLinks links, Splits splits, GatewayState gateway) {
        this.clock = services.clock();
        this.startedAt = clock.monotonicMillis();
        this.metrics = services.metrics();
        this.links = links;
        this.splits = splits;

        this.breakdown = new BacklogBreakdown(vertx, services, intakes.gauges());
        this.observer = new Observer(services, intakes, links, gateway, breakdown);
        new Periodic(vertx, () -> breakdown.pauseMillis(services.intervals().breakdown()), breakdown::count).start();
    }

    public Future<ObjectNode> read(boolean showsPayloads) {
        List<Future<ObjectNode>> open =
                splits.latest().stream().map(this::describe).toList();
        return observer.snapshot()
                .compose(now -> Future.all(open).map(described -> describe(now, described.list(), showsPayloads)));
    }

    private ObjectNode describe(Snapshot now, List<ObjectNode> openSplits, boolean showsPayloads) {
        ObjectNode status = Json.object().put("ready", now.ready());
        status.putObject("gateway")
                .put("id", id)
                .put("host", System.getenv("HOSTNAME"))
                .put("uptimeSeconds", seconds(clock.monotonicMillis() - startedAt));
        status.set(
                "findings",
                ReplyJson.array(Diagnosis.findings(now), showsPayloads ? Finding::toJson : Finding::withoutQuote));
        Diagnosis.losses(now).forEach(status.putArray("losses")::add);
        status.set("redis", ReplyJson.array(now.redis(), this::describe));
        ObjectNode outbox = status.putObject("outbox")
                .put("current", now.isOutboxCurrent())
                .put("readSecondsAgo", seconds(now.outboxAgeMillis()));
        OutboxStatus postgres = now.postgres();
        status.set(
                "postgres",
                postgres == null
                        ? null
                        : Json.object()
                                .put("server", postgres.place())
                                .put("up", postgres.isUp())
                                .put("fault", postgres.fault())
                                .setAll(outbox));
        status.set("disk", describe(now.disk(), now.usage()));
        status.set("history", Json.MAPPER.valueToTree(now.history()));
        status.set("tenants", Json.MAPPER.valueToTree(now.tenants()));
        status.set(
                "sources",
                ReplyJson.array(now.sources().entrySet(), source -> describe(source.getKey(), source.getValue())));
        status.set(
                "queues",
                ReplyJson.array(
                        now.queues(), queue -> describe(queue, now.outboxAgeMillis() != null || now.rowsOnDisk() > 0)));
        status.set(
                "pushes",
                ReplyJson.array(
                        now.pushes(),
                        push -> Json.MAPPER
                                .<ObjectNode>valueToTree(push)
                                .put("state", push.state().label())));
        status.putArray("splits").addAll(openSplits);
        status.putObject("totals")
                .put("enqueued", metrics.answered(Status.ENQUEUED))
                .put("deferred", metrics.answered(Status.DEFERRED))
                .put("replayed", metrics.replayed())
                .put("failed", now.failedJobs());
        return status;
    }

    private static @Nullable ObjectNode describe(@Nullable OutboxStatus disk, @Nullable DiskUsage usage) {
        return disk == null || usage == null
                ? null
                : Json.object()
                        .put("path", disk.place())
                        .put("up", disk.isUp())
                        .put("fault", disk.fault())
                        .put("full", usage.isFull())
                        .put("usedBytes", usage.usedBytes())
                        .put("limitBytes", usage.limitBytes())
                        .put("rows", usage.rows());
    }

    private ObjectNode describe(RedisNode node) {
        RedisFault fault = node.fault();
        ObjectNode idempotency = describe(metrics.idempotency().ofServer(node.address()), node)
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
                .put("evicting", node.memory().evictions().areAllowed())
                .set("idempotency", idempotency);
    }

    private ObjectNode describe(IdempotencyMetrics.Size size, @Nullable RedisNode on) {
        return on != null && metrics.idempotency().hasMeasured(on.address())
                ? Json.object().put("records", size.records()).put("bytes", size.bytes())
                : Json.object().putNull("records").putNull("bytes");
    }

    private static ObjectNode describe(String source, SourceMetrics counts) {
        ObjectNode json = Json.object().put("source", source);
        for (Verdict result : Verdict.values()) {
            json.put(result.label(), counts.count(result));
        }
        return json.put(
                        "takenSecondsAgo",
                        seconds(counts.millisSince(Verdict.ACCEPTED, Verdict.DUPLICATE, Verdict.UNMATCHED)))
                .put("refusedSecondsAgo", seconds(counts.millisSince(Verdict.REFUSED, Verdict.FAILED)));
    }

    private ObjectNode describe(QueueStatus status, boolean isOutboxRead) {
        QueueStatus.Own own = status.own();
        ObjectNode json = Json.object()
                .put("queue", status.name())
                .put("known", own != null)
                .put("type", own == null ? null : own.queue().config().type().label())
                .put("pending", status.late().rows())
                .put("oldestAgeSeconds", status.late().oldestAgeSeconds())
                .put("held", status.held().rows())
                .put("heldAgeSeconds", status.held().oldestAgeSeconds())
                .put("scheduled", status.rows().depth().scheduled())
                .put("parked", status.rows().parked())
                .put("expired", status.rows().expired())
                .put("paused", status.rows().paused())
                .put("behind", status.isBehind())
                .put("obstructed", status.isObstructed())
                .put("stalled", status.isStalled())
                .put("unconfirmed", status.unconfirmed())
                .set("inRedis", Json.MAPPER.valueToTree(status.inRedis()));
        json.set(
                "idempotency", describe(metrics.idempotency().ofQueue(status.name()), own == null ? null : own.node()));
        if (status.destination() != null) {
            json.put("destination", status.destination());
        }
        if (status.consumerGroups() != null) {
            json.set("consumerGroups", ReplyJson.array(status.consumerGroups(), ReplyJson::of));
        }
        if (!isOutboxRead) {
            FROM_THE_OUTBOX.forEach(json::putNull);
        } else if (own != null) {
            breakdown.addTo(json, own.queue());
        }
        return json;
    }

    private Future<ObjectNode> describe(Split split) {
        return new TemporaryQueues(links).count(split).map(jobs -> ReplyJson.of(split, jobs));
    }

    private static @Nullable Double seconds(@Nullable Long millis) {
        return millis == null ? null : millis / 1000.0;
    }
}
