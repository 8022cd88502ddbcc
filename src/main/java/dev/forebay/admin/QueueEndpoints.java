package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.DrainControls;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Pauses, resumes and flushes a queue's replay, and adopts the rows that wait for another destination. */
record QueueEndpoints(Vertx vertx, Services services, OutboxGauges gauges) {

    private static final long FLUSH_POLL_MILLIS = 50;

    void mount(JsonRoutes routes, Outboxes.Finder outboxes) {
        routes.post(
                "/queues/:queue/pause", outboxes.serving((reached, call) -> setPaused(reached, nameIn(call), true)));
        routes.post(
                "/queues/:queue/resume", outboxes.serving((reached, call) -> setPaused(reached, nameIn(call), false)));
        routes.post(
                "/queues/:queue/flush",
                outboxes.serving((reached, call) -> flush(reached, Call.known(services.queues(), nameIn(call)))));
        routes.post("/queues/:queue/adopt", outboxes.serving(this::adopt), "force");
    }

    /** Takes any queue that the status shows, since another gateway may be draining it. */
    private Future<ObjectNode> setPaused(Outboxes outboxes, String name, boolean paused) {
        if (!gauges.byName().containsKey(name)) {
            Call.known(services.queues(), name);
        }
        // A spare follows the main outbox's pause by itself, and no other gateway could end one of its own.
        Future<?> set = paused && outboxes.mainFault() == null
                ? outboxes.main().controls().setPaused(name, true)
                : outboxes.each(
                        outbox -> outbox.controls().setPaused(name, paused).map(true));
        return set.compose(done -> paused ? Future.succeededFuture() : outboxes.requireResumed(name))
                .map(done -> {
                    ObjectNode reply = Json.object().put("queue", name).put("paused", paused);
                    return outboxes.areShared() ? reply : reply.put("onlyHere", true);
                });
    }

    private Future<ObjectNode> flush(Outboxes outboxes, Queue queue) {

        long startedAt = services.clock().monotonicMillis();
        return outboxes.each(outbox -> flush(outbox.controls(), queue, new Flush(services.clock(), startedAt)))
                .map(QueueEndpoints::sum);
    }

    private Future<ObjectNode> flush(DrainControls controls, Queue queue, Flush flush) {
        return controls.beginFlush(queue).compose(start -> {
            Future<Flush.State> end = follow(controls, start, flush);
            return end.transform(anyhow -> controls.endFlush(start))
                    .compose(restored -> end)
                    .compose(state -> controls.results(start).map(rows -> Flush.describe(rows, state, isHeld(queue))));
        });
    }

    private Future<Flush.State> follow(DrainControls controls, DrainControls.Start start, Flush flush) {
        return controls.headway(start)
                .map(headway -> flush.judge(headway, isObstructed(start.queue())))
                .compose(state -> state == Flush.State.RUNNING
                        ? vertx.timer(FLUSH_POLL_MILLIS).compose(due -> follow(controls, start, flush))
                        : Future.succeededFuture(state));
    }

    /** Adds up the outboxes' replies, which have only numbers and flags. */
    private static ObjectNode sum(List<ObjectNode> replies) {
        ObjectNode sum = Json.object();
        replies.forEach(reply -> reply.forEachEntry((name, value) -> {
            if (value.isBoolean()) {
                sum.put(name, sum.path(name).asBoolean() || value.asBoolean());
            } else {
                sum.put(name, sum.path(name).asLong() + value.asLong());
            }
        }));
        return sum;
    }

    /** The outbox's figures take some seconds to show that a fault, and no longer the limit, keeps the rows back. */
    private boolean isHeld(Queue queue) {
        OutboxGauges.Totals rows = gauges.byName().getOrDefault(queue.name(), OutboxGauges.Totals.NONE);
        return queue.waitingLimit() > 0
                && !isObstructed(queue)
                && rows.forFault().rows() == 0;
    }

    private boolean isObstructed(Queue queue) {
        return services.redis().of(queue).obstacleFor(queue.config()) != null;
    }

    /** The path gives a backlog's label, or a queue's name if the queue has only one such backlog. */
    private Future<ObjectNode> adopt(Outboxes outboxes, Call call) {
        String label = nameIn(call);
        boolean force = call.query().flag("force");
        Queue queue = Call.known(services.queues(), Backlog.queueOf(label));
        call.affected().addQueue(queue.name());
        if (!queue.has(Feature.DURABLE)) {
            String type = queue.config().type().label();
            throw new Problem(Problem.Code.BAD_REQUEST, "A " + type + " queue has no backlog to adopt rows into");
        }
        // The outboxes number their backlogs apart, so the first that has the label says which destination is meant.
        Set<String> destinations = new HashSet<>();
        return outboxes.each(outbox -> adopt(outbox, label, queue, force, destinations))
                .map(QueueEndpoints::sum);
    }

    private Future<ObjectNode> adopt(
            Outbox outbox, String label, Queue queue, boolean force, Set<String> destinations) {
        return outbox.counts().depths().compose(all -> {
            List<Backlog> meant = all.values().stream()
                    .filter(OutboxCounts.Depth::hasRows)
                    .map(OutboxCounts.Depth::backlog)
                    .filter(backlog -> backlog.relation() == Backlog.Relation.FOREIGN)
                    .filter(backlog -> label.equals(backlog.label()) || label.equals(Backlog.queueOf(backlog.key())))
                    .toList();
            if (meant.size() > 1) {
                String choices = meant.stream()
                        .map(backlog -> backlog.label() + " (" + backlog.destination() + ")")
                        .collect(Collectors.joining(" or "));
                throw new Problem(Problem.Code.BAD_REQUEST, "Say which backlog to adopt: " + choices);
            }
            meant.forEach(backlog -> destinations.add(backlog.destination()));
            return meant.isEmpty() || destinations.size() > 1
                    ? Future.succeededFuture(describe(new DrainControls.Adoption(0, false, 0)))
                    : adoptPage(outbox.controls(), meant.get(0), queue, force);
        });
    }

    private Future<ObjectNode> adoptPage(DrainControls controls, Backlog foreign, Queue queue, boolean force) {
        Instant now = services.redis().of(queue).now();
        return controls.adopt(foreign, force, now).map(QueueEndpoints::describe);
    }

    private static ObjectNode describe(DrainControls.Adoption page) {
        return Json.object()
                .put("adopted", page.moved())
                .put("skipped", page.more() ? 0 : page.left())
                .put("more", page.more());
    }

    private static String nameIn(Call call) {
        return call.query().textInPath("queue");
    }
}
