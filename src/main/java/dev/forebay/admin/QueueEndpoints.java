package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.outbox.DrainControls;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pauses, resumes and flushes a queue's replay. */
record QueueEndpoints(Vertx vertx, Services services, OutboxGauges gauges, DrainControls controls) {
    private static final Logger LOG = LoggerFactory.getLogger(QueueEndpoints.class);
    private static final long FLUSH_POLL_MILLIS = 50;

    /** Throws a {@link Problem} if the configuration has no such queue. */
    static Queue known(QueueRegistry queues, String name) {
        Queue queue = queues.find(name);
        if (queue == null) {
            throw new Problem(ProblemCode.UNKNOWN_QUEUE, "This gateway has no queue " + name);
        }
        return queue;
    }

    void mount(JsonRoutes routes) {
        routes.post("/queues/:queue/pause", call -> setPaused(call.query().textInPath("queue"), true));
        routes.post("/queues/:queue/resume", call -> setPaused(call.query().textInPath("queue"), false));
        routes.post(
                "/queues/:queue/flush",
                call -> flush(known(services.queues(), call.query().textInPath("queue"))));
    }

    /** Takes any queue that the status shows, since another gateway may be draining it. */
    private Future<ObjectNode> setPaused(String name, boolean paused) {
        if (!gauges.byName().containsKey(name)) {
            known(services.queues(), name);
        }
        return controls.setPaused(name, paused).map(done -> {
            LOG.info("An operator has {} the replay of {}", paused ? "paused" : "resumed", name);
            return Json.object().put("queue", name).put("paused", paused);
        });
    }

    private Future<ObjectNode> flush(Queue queue) {
        LOG.info("An operator is flushing {}", queue.name());
        return controls.beginFlush(queue.name()).compose(start -> {
            Future<Flush.State> end = follow(queue, start, new Flush(services.clock()));
            return end.transform(anyhow -> controls.endFlush(start))
                    .compose(restored -> end)
                    .compose(state -> controls.results(start).map(rows -> Flush.describe(rows, state, isHeld(queue))));
        });
    }

    private Future<Flush.State> follow(Queue queue, DrainControls.Start start, Flush flush) {
        return controls.headway(start)
                .map(headway -> flush.judge(headway, services.redis().of(queue).obstacleFor(queue.config()) != null))
                .compose(state -> state == Flush.State.RUNNING
                        ? vertx.timer(FLUSH_POLL_MILLIS).compose(due -> follow(queue, start, flush))
                        : Future.succeededFuture(state));
    }

    private boolean isHeld(Queue queue) {
        OutboxGauges.Totals rows = gauges.byName().getOrDefault(queue.name(), OutboxGauges.Totals.NONE);
        return queue.waitingLimit() > 0 && rows.forFault().rows() == 0;
    }
}
