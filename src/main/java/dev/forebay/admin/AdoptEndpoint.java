package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.DrainControls;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the rows that wait for another destination this gateway's. */
record AdoptEndpoint(QueueRegistry queues, RedisNodes redis, OutboxCounts counts, DrainControls adoptions) {
    private static final Logger LOG = LoggerFactory.getLogger(AdoptEndpoint.class);

    void mount(JsonRoutes routes) {
        routes.post("/queues/:queue/adopt", this::adopt, "force");
    }

    /** The path gives a backlog's label, or a queue's name if the queue has only one such backlog. */
    private Future<ObjectNode> adopt(Call call) {
        String label = call.query().textInPath("queue");
        boolean force = call.query().flag("force");
        Queue queue = QueueEndpoints.known(queues, Backlog.queueOf(label));
        if (!queue.has(Feature.DURABLE)) {
            throw new Problem(
                    ProblemCode.BAD_REQUEST,
                    "A " + queue.config().type().label() + " queue has no backlog to adopt rows into");
        }
        return counts.depths().compose(all -> {
            List<Backlog> meant = all.values().stream()
                    .filter(OutboxCounts.Depth::hasRows)
                    .map(OutboxCounts.Depth::backlog)
                    .filter(backlog -> backlog.relation() == Backlog.Relation.FOREIGN)
                    .filter(backlog -> label.equals(backlog.label()) || label.equals(Backlog.queueOf(backlog.key())))
                    .toList();
            if (meant.size() > 1) {
                throw new Problem(
                        ProblemCode.BAD_REQUEST,
                        meant.stream()
                                .map(backlog -> backlog.label() + " (" + backlog.destination() + ")")
                                .collect(Collectors.joining(" or ", "Say which backlog to adopt: ", "")));
            }
            return meant.isEmpty()
                    ? Future.succeededFuture(describe(new DrainControls.Adoption(0, false, 0)))
                    : adopt(meant.get(0), queue, force);
        });
    }

    private Future<ObjectNode> adopt(Backlog foreign, Queue queue, boolean force) {
        return adoptions.adopt(foreign, force, redis.of(queue).now()).map(page -> {
            LOG.info("An operator has adopted {} rows that were for {}", page.moved(), foreign.destination());
            return describe(page);
        });
    }

    private static ObjectNode describe(DrainControls.Adoption page) {
        return Json.object()
                .put("adopted", page.moved())
                .put("skipped", page.more() ? 0 : page.left())
                .put("more", page.more());
    }
}
