package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Intervals;
import dev.forebay.base.Json;
import dev.forebay.config.QueueTypes;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.outbox.SplitStore;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.queue.Split;
import dev.forebay.routing.SplitFilter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Opens, renews and ends splits. */
record SplitEndpoints(Vertx vertx, QueueRegistry queues, SplitStore store, Intervals intervals, boolean hasPostgres) {

    private static final Duration TTL = Duration.ofSeconds(30);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofHours(12);

    void mount(JsonRoutes routes) {
        routes.get("/splits", call -> store.all().map(this::describeAll));
        routes.withBody(HttpMethod.POST, "/splits", this::open, "queue", "match", "when", "lease", "drainTimeout");
        routes.delete("/splits/:id", this::end, "now");
        routes.post("/splits/:id/renew", call -> extend(call, false).map(ReplyJson::of));
        routes.post("/splits/:id/resume", call -> extend(call, true).compose(this::onceKnownToAll));
    }

    private Future<ObjectNode> open(Call call) {
        if (!hasPostgres) {
            throw new Problem(
                    Problem.Code.UNSUPPORTED,
                    "A split needs postgres in the configuration, since all gateways must share it");
        }
        BodyFields given = call.body();
        String queue = splittable(given.text("queue", 1000));
        Duration ttl = given.duration("lease", TTL, Duration.ofSeconds(1), LONGEST);
        Duration drainTimeout = given.duration("drainTimeout", DRAIN_TIMEOUT, Duration.ZERO, LONGEST);
        ObjectNode filter = given.only("match", "when");
        return vertx.executeBlocking(() -> BodyFields.checked(() -> SplitFilter.parse(filter)), false)
                .compose(valid -> store.open(newId(), queue, filter.toString(), ttl, drainTimeout))
                .map(opened -> opened.orElseThrow(() -> new Problem(
                        Problem.Code.TOO_MANY_SPLITS, SplitStore.MOST_SPLITS + " splits exist already; end one")))
                .onSuccess(split -> call.affected().addIds(List.of(split.id())))
                // A gateway that knows of no split first learns from the outbox's depths that there is one.
                .compose(split -> vertx.timer(intervals.quietOutboxWatch()).map(split))
                .compose(this::onceKnownToAll);
    }

    private Future<ObjectNode> end(Call call) {
        return store.end(call.query().textInPath("id"), call.query().flag("now"))
                .map(ended -> ended.orElseThrow(SplitEndpoints::unknown))
                .compose(this::onceKnownToAll);
    }

    private Future<Split> extend(Call call, boolean resume) {
        String id = call.query().textInPath("id");
        return store.renew(id, resume)
                .compose(renewed -> renewed.map(Future::succeededFuture)
                        .orElseGet(() -> store.all().map(splits -> {
                            throw splits.stream().anyMatch(split -> split.id().equals(id))
                                    ? new Problem(Problem.Code.SPLIT_ENDED, "The split has ended")
                                    : unknown();
                        })));
    }

    private String splittable(String name) {
        Queue queue = QueueEndpoints.known(queues, name);
        if (!queue.has(Feature.SPLITS)) {
            throw new Problem(
                    Problem.Code.BAD_REQUEST, "Only " + QueueTypes.describe(Feature.SPLITS) + " can be split");
        }
        return name;
    }

    /** Replies when every gateway that reaches Postgres has had time to read the change. */
    private Future<ObjectNode> onceKnownToAll(Split split) {
        return vertx.timer(2 * intervals.splitWatch() + 100).map(waited -> ReplyJson.of(split));
    }

    private ObjectNode describeAll(List<Split> splits) {
        return Json.object().set("splits", ReplyJson.array(splits, ReplyJson::of));
    }

    private static String newId() {
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    }

    private static Problem unknown() {
        return new Problem(Problem.Code.UNKNOWN_SPLIT, "There is no such split; its jobs may have returned already");
    }
}
