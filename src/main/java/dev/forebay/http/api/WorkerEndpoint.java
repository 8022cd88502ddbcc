package dev.forebay.http.api;

import static io.vertx.core.http.HttpMethod.POST;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.config.yaml.Units;
import dev.forebay.redis.Settlement;
import dev.forebay.redis.Settlement.Action;
import dev.forebay.redis.bullmq.BullMqDriver;
import dev.forebay.worker.JobLeases;
import dev.forebay.worker.LeasedJob;
import dev.forebay.worker.Workers;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.IntStream;

/** The routes by which a worker takes a queue's jobs, and says what became of them. */
public record WorkerEndpoint(Workers workers) {
    /** Redis keeps a result or a progress once for each job, and again in its event. */
    private static final long MOST_COPIED_BYTES = 16 << 20;

    public void mount(JsonRoutes admitted) {
        JsonRoutes routes = ConsumerCalls.explained(admitted);
        routes.withBody(POST, "/lease", this::lease, "max", "wait", "children");
        routes.withBody(POST, "/ack", call -> settle(call, Action.ACK), "receipts", "result", "results");
        routes.withBody(POST, "/nack", call -> settle(call, Action.NACK), "receipts", "error", "delay");
        routes.withBody(POST, "/give-up", call -> settle(call, Action.GIVE_UP), "receipts", "error");
        routes.withBody(POST, "/extend", call -> settle(call, Action.EXTEND), "receipts", "progress", "log");
    }

    private Future<ObjectNode> lease(Call call) {
        JobLeases.Ask ask =
                new JobLeases.Ask(LeaseFields.most(call), call.body().flag("children"), call.exchange()::isPastWaiting);
        double leaseSeconds = BullMqDriver.of(call.queue()).lease().toMillis() / 1000.0;
        return workers.waiting()
                .lease(workers.leases(), call.queue(), ask, LeaseFields.longestWait(call))
                .map(jobs -> Json.object()
                        .put("leaseSeconds", leaseSeconds)
                        .set("jobs", ReplyJson.array(jobs, WorkerEndpoint::describe)));
    }

    private static ObjectNode describe(LeasedJob job) {
        return job.toJson().put("priority", job.priority()).put("receipt", job.receipt());
    }

    private Future<ObjectNode> settle(Call call, Action action) {
        Settlement all = LeaseFields.settlement(call.body(), action, JobLeases.RECEIPT);
        int receipts = all.receipts().size();
        if (receipts > 1 && (long) receipts * all.value().length > MOST_COPIED_BYTES) {
            throw new Problem(
                    Problem.Code.BODY_TOO_LARGE,
                    "Each job gets its own copy of the value, and those may add up to "
                            + Units.describeBytes(MOST_COPIED_BYTES) + "; send fewer receipts at a time");
        }
        return workers.leases()
                .settle(call.queue(), call.body().has("results") ? oneEach(all, call.body()) : List.of(all))
                .map(done -> {
                    ObjectNode reply = LeaseFields.settled(receipts, done.stale());
                    if (done.isFull()) {
                        reply.put("redisFull", true);
                    }
                    return action == Action.ACK
                            ? reply.set("unfinished", Json.MAPPER.valueToTree(done.unfinished()))
                            : reply;
                });
    }

    private static List<Settlement> oneEach(Settlement all, BodyFields body) {
        JsonSpan results = body.raw("results");
        List<JsonSpan> values = results.items();
        if (body.has("result")) {
            throw BodyFields.invalid("results", "cannot be given together with result");
        } else if (!results.isArray() || values.size() != all.receipts().size()) {
            throw BodyFields.invalid("results", "must be an array with one value for each receipt");
        }
        return IntStream.range(0, values.size())
                .mapToObj(at -> new Settlement(
                        List.of(all.receipts().get(at)),
                        all.action(),
                        values.get(at).bytes(),
                        "",
                        null))
                .toList();
    }
}
