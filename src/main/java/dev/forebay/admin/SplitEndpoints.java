package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.QueueTypes;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.job.Split;
import dev.forebay.outbox.SplitStore;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.routing.SplitFilter;
import dev.forebay.routing.SplitWatcher;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens, renews and ends splits. */
final class SplitEndpoints {
    private static final Logger LOG = LoggerFactory.getLogger(SplitEndpoints.class);
    private static final Duration LEASE = Duration.ofSeconds(30);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofHours(12);
    private static final int ID_BYTES = 4;

    /** By then every gateway that reaches Postgres has read the change. */
    private static final long SPREAD_MILLIS = 2 * SplitWatcher.INTERVAL_MILLIS + 100;

    private final Queues queues;
    private final SplitStore store;

    SplitEndpoints(Queues queues, SplitStore store) {
        this.queues = queues;
        this.store = store;
    }

    Future<ObjectNode> list(RoutingContext route) {
        new Parameters(route);
        return store.all().map(splits -> {
            ObjectNode reply = Json.object();
            reply.putArray("splits").addAll(splits.stream().map(this::describe).toList());
            return reply;
        });
    }

    Future<ObjectNode> open(RoutingContext route) {
        new Parameters(route);
        return Parameters.body(route, "queue", "match", "when", "lease", "drainTimeout")
                .compose(given -> {
                    String queue = splittable(given.text("queue", 1000));
                    Duration lease = given.duration("lease", LEASE, Duration.ofSeconds(1), LONGEST);
                    Duration drainTimeout = given.duration("drainTimeout", DRAIN_TIMEOUT, Duration.ZERO, LONGEST);
                    ObjectNode filter = given.only("match", "when");
                    return route.vertx()
                            .executeBlocking(() -> BodyFields.checked(() -> SplitFilter.parse(filter)), false)
                            .compose(valid -> store.open(newId(), queue, filter.toString(), lease, drainTimeout))
                            .map(opened -> opened.orElseThrow(() -> new Problem(
                                    ProblemCode.TOO_MANY_SPLITS,
                                    SplitStore.MOST_SPLITS + " splits exist already; end one")))
                            .onSuccess(
                                    split -> LOG.info("An operator has opened the split {} of {}", split.id(), queue))
                            .compose(split -> onceSpread(route, split));
                });
    }

    Future<ObjectNode> renew(RoutingContext route) {
        return extend(new Parameters(route).textInPath("id"), false).map(this::describe);
    }

    Future<ObjectNode> resume(RoutingContext route) {
        return extend(new Parameters(route).textInPath("id"), true).compose(split -> onceSpread(route, split));
    }

    Future<ObjectNode> end(RoutingContext route) {
        Parameters given = new Parameters(route, "now");
        return store.end(given.textInPath("id"), given.flag("now"))
                .map(ended -> ended.orElseThrow(SplitEndpoints::unknown))
                .onSuccess(split -> LOG.info("An operator has ended the split {} of {}", split.id(), split.queue()))
                .compose(split -> onceSpread(route, split));
    }

    private Future<Split> extend(String id, boolean resume) {
        return store.renew(id, resume)
                .compose(renewed -> renewed.map(Future::succeededFuture)
                        .orElseGet(() -> store.all().map(splits -> {
                            throw splits.stream().anyMatch(split -> split.id().equals(id))
                                    ? new Problem(ProblemCode.SPLIT_ENDED, "The split has ended")
                                    : unknown();
                        })));
    }

    private String splittable(String name) {
        Queue queue = queues.find(name);
        if (queue == null) {
            throw new Problem(ProblemCode.UNKNOWN_QUEUE, "This gateway has no queue " + name);
        }
        if (!queue.has(Feature.SPLITS)) {
            throw new Problem(ProblemCode.BAD_REQUEST, "Only " + QueueTypes.describe(Feature.SPLITS) + " can be split");
        }
        return name;
    }

    private Future<ObjectNode> onceSpread(RoutingContext route, Split split) {
        return route.vertx().timer(SPREAD_MILLIS).map(spread -> describe(split));
    }

    private ObjectNode describe(Split split) {
        return SplitJson.of(split, queues.find(split.queue()));
    }

    private static String newId() {
        byte[] id = new byte[ID_BYTES];
        ThreadLocalRandom.current().nextBytes(id);
        return HexFormat.of().formatHex(id);
    }

    private static Problem unknown() {
        return new Problem(ProblemCode.UNKNOWN_SPLIT, "There is no such split; its jobs may have returned already");
    }
}
