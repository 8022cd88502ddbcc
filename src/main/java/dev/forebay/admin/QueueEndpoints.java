package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.intake.OutboxGauges;
import dev.forebay.outbox.DrainControls;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pauses, resumes and flushes a queue's replay. */
final class QueueEndpoints {
    private static final Logger LOG = LoggerFactory.getLogger(QueueEndpoints.class);

    private final Queues queues;
    private final OutboxGauges gauges;
    private final RedisNodes redis;
    private final DrainControls controls;

    QueueEndpoints(Queues queues, OutboxGauges gauges, RedisNodes redis, DrainControls controls) {
        this.queues = queues;
        this.gauges = gauges;
        this.redis = redis;
        this.controls = controls;
    }

    /** Takes any queue that the status shows, since another gateway may be draining it. */
    Future<ObjectNode> setPaused(RoutingContext route, boolean paused) {
        String name = new Parameters(route).queueInPath();
        if (queues.find(name) == null && !gauges.byName().containsKey(name)) {
            throw unknown(name);
        }
        return controls.setPaused(name, paused).map(done -> {
            LOG.info("An operator has {} the replay of {}", paused ? "paused" : "resumed", name);
            return Json.object().put("queue", name).put("paused", paused);
        });
    }

    Queue inPath(RoutingContext route) {
        String name = new Parameters(route).queueInPath();
        Queue queue = queues.find(name);
        if (queue == null) {
            throw unknown(name);
        }
        return queue;
    }

    Future<ObjectNode> flush(RoutingContext route) {
        Queue queue = inPath(route);
        String name = queue.name();
        LOG.info("An operator is flushing {}", name);
        BooleanSupplier held = () -> gauges.byName()
                        .getOrDefault(name, OutboxGauges.Totals.NONE)
                        .forFault()
                        .rows()
                == 0;
        BooleanSupplier obstructed = () -> redis.of(queue).obstacleFor(queue.config()) != null;
        return controls.beginFlush(name)
                .compose(start -> new Flush(
                                route.vertx(),
                                controls,
                                start,
                                obstructed,
                                queue.config().window() > 0 ? held : () -> false)
                        .run());
    }

    private static Problem unknown(String name) {
        return new Problem(ProblemCode.UNKNOWN_QUEUE, "This gateway has no queue " + name);
    }
}
