package dev.forebay.http.split;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.config.QueueTypes;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.outbox.SplitStore;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Split;
import dev.forebay.redis.bullmq.TemporaryQueues;
import dev.forebay.routing.SplitFilter;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Opens, renews and ends splits. */
record SplitEndpoints(
        Vertx vertx, Services services, SplitStore store, TemporaryQueues temporary, Supplier<Config> config) {
    private static final Duration TTL = Duration.ofSeconds(30);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofHours(12);

    void mount(JsonRoutes routes) {
        routes.get(
                "/splits",
                call -> store.all()
                        .map(all -> describeAll(accessOf(call).visible(all).toList())));
        routes.withBody(
                HttpMethod.POST, "/splits", this::open, "queue", "match", "when", "mirror", "lease", "drainTimeout");
        routes.delete("/splits/:id", this::end, "now");
        routes.post("/splits/:id/renew", call -> extend(call, false).compose(this::describeWithCounts));
        routes.post("/splits/:id/resume", call -> extend(call, true).compose(this::onceKnownToAll));
    }

    private Future<ObjectNode> open(Call call) {
        if (config.get().postgres() == null) {
            throw new Problem(
                    Problem.Code.UNSUPPORTED,
                    "A split needs postgres in the configuration, since all gateways must share it");
        }
        BodyFields given = call.body();
        boolean isMirror = given.flag("mirror");
        ObjectNode filter = given.only("match", "when");
        SplitStore.Wanted wanted = new SplitStore.Wanted(
                splittable(call, given.text("queue", 1000), isMirror),
                isMirror,
                accessOf(call).asOwner(),
                filter.toString(),
                given.duration("lease", TTL, Duration.ofSeconds(1), LONGEST),
                given.duration("drainTimeout", DRAIN_TIMEOUT, Duration.ZERO, LONGEST));
        return vertx.executeBlocking(() -> BodyFields.checked(() -> SplitFilter.parse(filter, isMirror)), false)
                .compose(valid -> store.open(newId(), wanted))
                .map(opened -> opened.orElseThrow(() -> tooMany(wanted.owner())))
                .onSuccess(split -> call.affected().addIds(List.of(split.id())))
                // A gateway that knows of no split first learns from the outbox's depths that there is one.
                .compose(split ->
                        vertx.timer(services.intervals().quietOutboxWatch()).map(split))
                .compose(this::onceKnownToAll);
    }

    private Future<ObjectNode> end(Call call) {
        boolean now = call.query().flag("now");
        return find(call)
                .compose(split -> store.end(split.id(), now))
                .map(ended -> ended.orElseThrow(SplitAccess::unknown))
                .compose(this::onceKnownToAll);
    }

    private Future<Split> extend(Call call, boolean resume) {
        return find(call)
                .compose(split -> store.renew(split.id(), resume))
                .map(renewed -> renewed.orElseThrow(SplitAccess::ended));
    }

    private Future<Split> find(Call call) {
        String id = call.query().textInPath("id");
        return store.all().map(all -> accessOf(call).find(all, id));
    }

    private SplitAccess accessOf(Call call) {
        return new SplitAccess(config.get(), call.exchange().actor());
    }

    private String splittable(Call call, String name, boolean isMirror) {
        Queue queue = Call.known(services.queues(), name);
        accessOf(call).requireRightTo(name);
        String mirrored = QueueTypes.describe(Feature.MIRRORS) + " can be mirrored";
        if (!queue.has(isMirror ? Feature.MIRRORS : Feature.SPLITS)) {
            throw new Problem(
                    Problem.Code.BAD_REQUEST,
                    "Only " + (isMirror ? "" : QueueTypes.describe(Feature.SPLITS) + " can be split, and only ")
                            + mirrored);
        }
        return name;
    }

    private Future<ObjectNode> describeWithCounts(Split split) {
        return temporary.count(split).map(jobs -> ReplyJson.of(split, jobs));
    }

    /** Replies when every gateway that reaches Postgres has had time to read the change. */
    private Future<ObjectNode> onceKnownToAll(Split split) {
        return vertx.timer(2 * services.intervals().splitWatch() + 100).map(waited -> ReplyJson.of(split));
    }

    private ObjectNode describeAll(List<Split> splits) {
        return Json.object().set("splits", ReplyJson.array(splits, ReplyJson::of));
    }

    private static String newId() {
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    }

    private static Problem tooMany(Split.Owner owner) {
        String orOwn = owner.isClient() ? ", or " + SplitStore.MOST_OF_A_CLIENT + " of this client's" : "";
        return new Problem(
                Problem.Code.TOO_MANY_SPLITS, SplitStore.MOST_SPLITS + " splits exist already" + orOwn + "; end one");
    }
}
