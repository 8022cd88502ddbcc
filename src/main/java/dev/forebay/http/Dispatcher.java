package dev.forebay.http;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.OpenApi;
import dev.forebay.http.api.Routing;
import dev.forebay.http.ingest.HookEndpoint;
import dev.forebay.http.ingest.JobsEndpoint;
import dev.forebay.http.ingest.Submitter;
import dev.forebay.http.ingest.TopicEndpoint;
import dev.forebay.http.manage.BacklogEndpoint;
import dev.forebay.http.manage.ConsumerEndpoint;
import dev.forebay.http.manage.JobEndpoint;
import dev.forebay.http.manage.QueueKinds;
import dev.forebay.http.manage.QueueRoutes;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.http.server.Capacity;
import dev.forebay.http.server.ClientConnection;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.ConnectionWatch;
import dev.forebay.http.server.Exchange;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Feature;
import dev.forebay.webhook.SenderReply;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** Takes one event loop's requests to their endpoints. */
final class Dispatcher {
    static final int MAX_REQUEST_LINE = 8 * 1024;
    static final int MAX_HEADERS_SIZE = 32 * 1024;

    private static final String JOBS = "/v1/queues/:queue/jobs";

    private static final String EVENTS = "/v1/topics/:topic/events";

    private final Metrics metrics;
    private final Capacity capacity;
    private final ConnectionWatch connections;
    private final HookEndpoint hooks;
    private final SenderReply apiDescription;
    private final Submitter submitter;
    private final Router router;

    Dispatcher(
            Vertx vertx,
            Config config,
            Metrics metrics,
            Capacity capacity,
            ConnectionWatch connections,
            HookEndpoint hooks,
            TopicEndpoint topics,
            Clients clients,
            SenderReply apiDescription,
            Submitter submitter,
            LoopServices services) {
        this.metrics = metrics;
        this.capacity = capacity;
        this.connections = connections;
        this.hooks = hooks;
        this.apiDescription = apiDescription;
        this.submitter = submitter;
        this.router = Router.router(vertx);

        JobsEndpoint jobs = new JobsEndpoint(config, clients, metrics, submitter);
        Routing routing = new Routing(router);
        routing.add(HttpMethod.POST, JOBS, route -> jobs.add(exchangeOf(route), route.pathParam("queue")));
        routing.add(
                HttpMethod.POST,
                EVENTS,
                route -> topics.publish(exchangeOf(route), route.pathParam("topic"), submitter));
        QueueRoutes managing = new QueueRoutes(
                routing,
                route -> clients.admit(route, ClientConfig::mayManage, "manage the jobs of"),
                this::exchangeOf,
                metrics.requestDuration("job"));
        new JobEndpoint(services.management().jobs()).mount(managing);
        new BacklogEndpoint(services.management()).mount(managing);
        new ConsumerEndpoint(services.consuming())
                .mount(new QueueRoutes(
                        routing,
                        route -> QueueKinds.with(
                                Feature.CONSUMER_GROUPS, clients.admit(route, ClientConfig::mayConsume, "consume")),
                        this::exchangeOf,
                        metrics.requestDuration("consume")));
        router.route().failureHandler(this::routeFailed);
        router.errorHandler(400, route -> exchangeOf(route).refuse(malformedTarget()));
        router.errorHandler(404, route -> exchangeOf(route).refuse(notFound()));
    }

    void dispatch(HttpServerRequest request) {
        Exchange exchange = begin(request);
        if (exchange == null) {
            return;
        }
        try {
            String path = request.path();
            if (path != null && path.startsWith(HookEndpoint.PREFIX)) {
                hooks.handle(exchange, submitter);
            } else if (path != null && path.startsWith("/v1/")) {
                router.handle(request);
            } else if (OpenApi.PATH.equals(path)) {
                describeApi(exchange);
            } else {
                exchange.refuse(notFound());
            }
        } catch (RuntimeException failure) {
            exchange.fail(failure);
        }
    }

    /** For a request that the HTTP decoder gave up on. */
    void refuseMalformed(HttpServerRequest request) {
        Exchange exchange = begin(request);
        if (exchange != null) {
            exchange.refuseAndClose(describe(request.decoderResult().cause()));
        }
    }

    /** Null for a request that is not to be served. */
    private @Nullable Exchange begin(HttpServerRequest request) {
        ClientConnection connection = connections.of(request);
        if (connection == null || connection.isClosing()) {
            return null;
        }
        Exchange exchange = new Exchange(request, connection, capacity, metrics);
        exchange.begin();
        if (connection.isSurplus()) {
            exchange.refuse(new Problem(ProblemCode.OVERLOADED, "Too many connections are open"));
            return null;
        }
        return exchange;
    }

    private void describeApi(Exchange exchange) {
        if (!exchange.request().method().equals(HttpMethod.GET)) {
            throw Problem.methodNotAllowed("GET");
        }
        exchange.reply(apiDescription);
    }

    private Exchange exchangeOf(RoutingContext route) {
        return requireNonNull(connections.of(route.request())).exchange();
    }

    private void routeFailed(RoutingContext route) {
        boolean refusedByRouter = route.failure() == null || route.statusCode() == 400;
        exchangeOf(route).fail(refusedByRouter ? malformedTarget() : route.failure());
    }

    private static Problem describe(Throwable cause) {
        if (cause instanceof TooLongHttpLineException) {
            return new Problem(
                    ProblemCode.URL_TOO_LONG,
                    "The request line is longer than " + Units.describeBytes(MAX_REQUEST_LINE));
        }
        if (cause instanceof TooLongHttpHeaderException) {
            return new Problem(
                    ProblemCode.HEADERS_TOO_LARGE,
                    "The headers are larger than " + Units.describeBytes(MAX_HEADERS_SIZE));
        }
        return new Problem(ProblemCode.BAD_REQUEST, "The request line or a header is not valid HTTP/1.1");
    }

    private static Problem malformedTarget() {
        return new Problem(ProblemCode.BAD_REQUEST, "The URL has a broken escape, or the Host header is not valid");
    }

    private static Problem notFound() {
        return new Problem(
                ProblemCode.NOT_FOUND,
                "The paths here are /hooks/{source}, /v1/queues/{queue}/jobs and others that /openapi.json lists");
    }
}
