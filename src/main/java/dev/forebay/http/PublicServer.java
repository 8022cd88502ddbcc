package dev.forebay.http;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import dev.forebay.base.Clock;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.config.ServerConfig;
import dev.forebay.consume.StreamConsumers;
import dev.forebay.history.Recorder;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.DeadLetterEndpoint;
import dev.forebay.http.api.JobEndpoint;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.OpenApi;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.RequestLog;
import dev.forebay.http.api.Routing;
import dev.forebay.http.api.WorkerEndpoint;
import dev.forebay.http.ingest.FlowEndpoint;
import dev.forebay.http.ingest.HookEndpoint;
import dev.forebay.http.ingest.JobsEndpoint;
import dev.forebay.http.ingest.ResultWaits;
import dev.forebay.http.ingest.SchedulerEndpoint;
import dev.forebay.http.ingest.Submitter;
import dev.forebay.http.ingest.TopicEndpoint;
import dev.forebay.http.manage.BacklogEndpoint;
import dev.forebay.http.manage.ConsumerEndpoint;
import dev.forebay.http.server.Capacity;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.Connections;
import dev.forebay.http.server.Exchange;
import dev.forebay.http.server.Observers;
import dev.forebay.manage.Managers;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Feature;
import dev.forebay.routing.Splits;
import dev.forebay.tenant.Tenants;
import dev.forebay.tracing.Tracing;
import dev.forebay.webhook.SenderReply;
import dev.forebay.worker.Workers;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The public port, shared by all event loops. */
public final class PublicServer {
    private static final AtomicInteger RANDOM_PORT_IDS = new AtomicInteger();
    private static final String QUEUE = "/v1/queues/:queue";
    private static final String PATHS =
            "The paths here are /hooks/{source}, /v1/queues/{queue}/jobs and others that /openapi.json lists";

    private final Config config;
    private final Observers observers;
    private final Capacity capacity;
    private final HookEndpoint hooks;
    private final Clients clients;
    private final TopicEndpoint topics;
    private final JobsEndpoint jobs;
    private final FlowEndpoint flows;
    private final Splits splits;
    private final SenderReply apiDescription;
    private final SocketAddress address;
    private final List<HttpServer> servers = new CopyOnWriteArrayList<>();

    /** The recorder is null while history is off. */
    public PublicServer(
            Config config,
            Metrics metrics,
            RequestLog log,
            Tracing tracing,
            @Nullable Recorder recorder,
            Tenants tenants,
            Splits splits,
            Clock clock) {
        ServerConfig server = config.server();
        this.config = config;

        this.capacity = new Capacity(server, config.furtherPatience(), metrics, clock);
        this.hooks = new HookEndpoint(config, metrics, log, recorder, tenants, capacity, clock);
        this.observers = new Observers(metrics, log, tracing, hooks::refused);
        // Parsed here, so that no event loop has to.
        this.apiDescription = new SenderReply(200, Map.of("Content-Type", "application/json"), OpenApi.JSON);
        this.clients = new Clients(config);
        this.topics = new TopicEndpoint(config, clients, metrics, recorder, clock);
        this.jobs = new JobsEndpoint(server, clients, metrics.requestDuration("jobs"), clock);
        this.flows = new FlowEndpoint(server, clients, metrics.requestDuration("jobs"), clock);
        this.splits = splits;
        this.address = server.port() == 0
                ? SocketAddress.sharedRandomPort(RANDOM_PORT_IDS.incrementAndGet(), server.host())
                : SocketAddress.inetSocketAddress(server.port(), server.host());
    }

    /** Serves on the calling verticle's event loop, and gives the port. */
    public Future<Integer> listen(Vertx vertx, LoopServices services) {
        Connections connections = new Connections(config.server(), capacity, observers);
        Submitter submitter = new Submitter(splits, services.intake());
        Router router = Router.router(vertx);
        mount(new Routing<>(router, connections::exchangeOf, services.audit()), connections, submitter, services);
        HttpServer server = connections.newServer(vertx, exchange -> dispatch(exchange, router, submitter));
        servers.add(server);
        return server.listen(address).map(HttpServer::actualPort);
    }

    /** Takes the sources, topics and clients. A request that has begun finishes under the settings that it began with. */
    public void reload(Config reloaded) {
        hooks.reload(reloaded);
        topics.reload(reloaded);
        clients.reload(reloaded);
        capacity.keepAllowancesOf(reloaded.sources().values());
    }

    /** Goes on serving, but ends each connection with its next reply, so that clients move to another replica. */
    public void beginShutdown() {
        capacity.beginStopping();
    }

    /** Stops accepting, gives the requests in flight up to {@code grace} to finish, and closes. */
    public Future<Void> shutdown(Duration grace) {
        beginShutdown();
        return Future.join(
                        servers.stream().map(server -> server.shutdown(grace)).toList())
                .mapEmpty();
    }

    private void dispatch(Exchange exchange, Router router, Submitter submitter) {
        HttpServerRequest request = exchange.request();
        String path = Objects.requireNonNullElse(request.path(), "");
        if (path.startsWith(HookEndpoint.PREFIX)) {
            hooks.handle(exchange, submitter);
        } else if (path.startsWith("/v1/")) {
            router.handle(request);
        } else if (!path.equals(OpenApi.PATH)) {
            throw new Problem(Problem.Code.NOT_FOUND, PATHS);
        } else if (request.method().equals(GET)) {
            exchange.reply(apiDescription);
        } else {
            throw Problem.methodNotAllowed("GET");
        }
    }

    private void mount(Routing<Exchange> routing, Connections connections, Submitter submitter, LoopServices services) {
        Managers managers = services.management();
        Workers workers = services.working();
        Timer waited = observers.metrics().requestDuration("wait");
        ResultWaits waits = new ResultWaits(workers.results(), managers.jobs(), waited);
        routing.add(POST, QUEUE + "/jobs", (route, exchange) -> jobs.add(exchange, route, submitter, waits));
        routing.add(POST, FlowEndpoint.PATH, (route, exchange) -> flows.add(exchange, route, submitter, waits));
        routing.add(POST, "/v1/topics/:topic/events", (route, exchange) -> topics.publish(exchange, route, submitter));

        Timer managed = observers.metrics().requestDuration("job");
        JsonRoutes managing = new JsonRoutes(routing, QUEUE, route -> {
            Exchange exchange = connections.exchangeOf(route);
            boolean waitsForResult = Objects.toString(route.request().query()).startsWith("wait=");
            exchange.timeWith(waitsForResult ? waited : managed);
            return clients.admit(exchange, route, ClientConfig.Right.MANAGE, "manage the jobs of");
        });
        new JobEndpoint(managers.jobs()).mount(managing, workers.results());
        new BacklogEndpoint(managers.jobs(), managers.browser(), managers.groups()).mount(managing);

        Timer consumed = observers.metrics().requestDuration("consume");
        JsonRoutes consuming = new JsonRoutes(routing, QUEUE, route -> {
            Exchange exchange = connections.exchangeOf(route);
            exchange.timeWith(consumed);
            return Call.require(
                    Feature.CONSUMER_GROUPS, clients.admit(exchange, route, ClientConfig.Right.CONSUME, "consume"));
        });
        StreamConsumers streams = services.consuming();
        new ConsumerEndpoint(streams.waiting(), streams.leases(), streams.groups()).mount(consuming);
        new DeadLetterEndpoint(streams.deadLetters()).mount(consuming);

        new WorkerEndpoint(workers).mount(new JsonRoutes(routing, QUEUE, route -> {
            Exchange exchange = carryingJobs(connections.exchangeOf(route), consumed);
            return Call.require(Feature.WORKERS, clients.admit(exchange, route, ClientConfig.Right.CONSUME, "consume"));
        }));
        new SchedulerEndpoint(workers.schedulers()).mount(new JsonRoutes(routing, QUEUE, route -> {
            Exchange exchange = carryingJobs(connections.exchangeOf(route), managed);
            return Call.require(
                    Feature.SCHEDULERS, clients.admit(exchange, route, ClientConfig.Right.PRODUCE, "schedule jobs on"));
        }));

        services.splitting()
                .mount(
                        routing,
                        "/v1",
                        route -> {
                            Exchange exchange = connections.exchangeOf(route);
                            exchange.timeWith(consumed);
                            clients.admitAnywhere(exchange, ClientConfig.Right.SPLIT);
                            return exchange.actor();
                        },
                        () -> {});
        routing.explain(Problem.Code.BAD_REQUEST, "The URL has a broken escape, or the Host header is not valid");
        routing.explain(Problem.Code.NOT_FOUND, PATHS);
    }

    /** A result, a progress or a template may be as large as a job. */
    private Exchange carryingJobs(Exchange exchange, Timer duration) {
        exchange.timeWith(duration);
        exchange.allowFieldsOf(config.server().maxBodySize());
        return exchange;
    }
}
