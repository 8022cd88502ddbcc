package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.config.Config;
import dev.forebay.http.manage.JobEndpoint;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.intake.Intakes;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.manage.Managers;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.topology.RedisNodes;
import dev.forebay.routing.SplitWatcher;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes under {@code /admin/v1}, on store connections of their own. It lives on the admin port's event loop. */
public final class AdminApi {
    private static final Logger LOG = LoggerFactory.getLogger(AdminApi.class);
    private static final int CONNECTIONS = 2;

    private final Intakes intakes;
    private final StatusReport status;
    private final RowEndpoints rows;
    private final RowExport export;
    private final QueueEndpoints queues;
    private final AdoptEndpoint adoption;
    private final SplitEndpoints splits;
    private final JobEndpoint jobs;

    public AdminApi(
            Vertx vertx,
            Config config,
            Metrics metrics,
            Intakes intakes,
            RedisNodes redis,
            Destinations destinations,
            SplitWatcher splitWatcher,
            BooleanSupplier ready) {
        Outbox outbox = destinations.connect(vertx, "admin", CONNECTIONS);
        OutboxRows browser = outbox.rows();
        this.intakes = intakes;
        BacklogBreakdown census = new BacklogBreakdown(vertx, config.queues(), destinations, metrics, intakes.gauges());
        census.start();
        this.status =
                new StatusReport(config, metrics, intakes, new RedisLinks(vertx, redis), splitWatcher, census, ready);
        this.jobs = new JobEndpoint(
                Managers.open(vertx, destinations, redis, metrics).jobs());
        this.splits = new SplitEndpoints(config.queues(), outbox.splits());
        this.rows = new RowEndpoints(browser, outbox.rows());
        this.adoption = new AdoptEndpoint(config.queues(), redis, outbox.counts(), outbox.controls());
        this.export = new RowExport(browser);
        this.queues = new QueueEndpoints(config.queues(), intakes.gauges(), redis, outbox.controls());
    }

    public void mount(Router router) {
        Endpoint report = json(route -> status.read());
        serve(router, "/status", Map.of("GET", report, "HEAD", report));
        serve(router, "/outbox", Map.of("GET", onOutbox(json(rows::list))));
        serve(router, "/outbox/export", Map.of("GET", onOutbox(export::send)));
        serve(router, "/outbox/retry", Map.of("POST", onOutbox(json(rows::retryMatching))));
        serve(router, "/outbox/discard", Map.of("POST", onOutbox(json(rows::discardMatching))));
        serve(
                router,
                "/outbox/:queue/:seq",
                Map.of("GET", onOutbox(json(rows::inspect)), "DELETE", onOutbox(json(rows::discard))));
        serve(router, "/outbox/:queue/:seq/retry", Map.of("POST", onOutbox(json(rows::retry))));
        serve(router, "/queues/:queue/pause", Map.of("POST", onOutbox(json(route -> queues.setPaused(route, true)))));
        serve(router, "/queues/:queue/resume", Map.of("POST", onOutbox(json(route -> queues.setPaused(route, false)))));
        serve(router, "/queues/:queue/flush", Map.of("POST", onOutbox(json(queues::flush))));
        serve(router, "/queues/:queue/adopt", Map.of("POST", onOutbox(json(adoption::adopt))));
        serve(router, "/queues/:queue/jobs/:id", Map.of("GET", json(this::findJob), "PATCH", json(this::setPriority)));
        serve(router, "/splits", Map.of("GET", onOutbox(json(splits::list)), "POST", onOutbox(json(splits::open))));
        serve(router, "/splits/:id", Map.of("DELETE", onOutbox(json(splits::end))));
        serve(router, "/splits/:id/renew", Map.of("POST", onOutbox(json(splits::renew))));
        serve(router, "/splits/:id/resume", Map.of("POST", onOutbox(json(splits::resume))));
    }

    private Future<ObjectNode> findJob(RoutingContext route) {
        return jobs.find(queues.inPath(route), route.pathParam("id"));
    }

    private Future<ObjectNode> setPriority(RoutingContext route) {
        Queue queue = queues.inPath(route);
        return Parameters.body(route, JobEndpoint.PRIORITY_FIELDS.toArray(String[]::new))
                .compose(body -> jobs.setPriority(queue, route.pathParam("id"), body));
    }

    /** Ends the response, or else throws or fails with the cause. */
    private interface Endpoint {
        Future<Void> answer(RoutingContext route);
    }

    private static void serve(Router router, String path, Map<String, Endpoint> byMethod) {
        router.route("/admin/v1" + path).handler(route -> {
            route.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            Endpoint endpoint = byMethod.get(route.request().method().name());
            if (endpoint == null) {
                refuse(route, Problem.methodNotAllowed(String.join(", ", new TreeSet<>(byMethod.keySet()))));
            } else {
                Future.succeededFuture(route).compose(endpoint::answer).onFailure(failure -> refuse(route, failure));
            }
        });
    }

    private static Endpoint json(Function<RoutingContext, Future<ObjectNode>> body) {
        return route -> body.apply(route)
                .compose(reply -> route.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                        .end(reply.toString())
                        .otherwiseEmpty());
    }

    /** No request waits on a Postgres that is known to be down. */
    private Endpoint onOutbox(Endpoint endpoint) {
        return route -> {
            String fault = intakes.outboxFault();
            return fault == null ? endpoint.answer(route) : Future.failedFuture(unavailable(fault));
        };
    }

    private static void refuse(RoutingContext route, Throwable failure) {
        if (route.response().headWritten() || route.response().closed()) {
            // Only a broken connection tells the client that what it has is not the whole.
            route.request().connection().close();
        } else {
            route.end(problemOf(failure).prepare(route.response()));
        }
    }

    private static Problem problemOf(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof OutcomeUnknown undecided) {
            return Problem.of(undecided);
        }
        if (failure instanceof OutboxFailure) {
            return unavailable(failure.getMessage());
        }
        LOG.error("An admin request failed", failure);
        return new Problem(ProblemCode.INTERNAL_ERROR, "The request failed; the gateway's log has the cause");
    }

    private static Problem unavailable(@Nullable String cause) {
        return new Problem(ProblemCode.UNAVAILABLE, "The outbox in Postgres is unavailable: " + cause);
    }
}
