package dev.forebay.admin;

import dev.forebay.admin.status.GatewayState;
import dev.forebay.admin.status.StatusReport;
import dev.forebay.audit.Audit;
import dev.forebay.base.Clock;
import dev.forebay.history.operate.History;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.DeadLetterEndpoint;
import dev.forebay.http.api.JobEndpoint;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.Routing;
import dev.forebay.http.split.SplitRoutes;
import dev.forebay.intake.Intakes;
import dev.forebay.manage.Managers;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.SplitStore;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.routing.Evaluator;
import dev.forebay.routing.Splits;
import dev.forebay.services.Services;
import dev.forebay.tenant.Tenants;
import dev.forebay.tenant.store.TenantStore;
import dev.forebay.worker.Workers;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The routes under {@code /admin/v1}, on store connections of their own. It lives on the admin port's event loop. */
public record AdminApi(
        Vertx vertx,
        Services services,
        Intakes intakes,
        Splits splits,
        @Nullable History history,
        Tenants tenants,
        @Nullable TenantStore tenantStore,
        Audit audit,
        GatewayState gateway) {
    private static final String PREFIX = "/admin/v1";
    private static final int CONNECTIONS = 2;
    private static final int MOST_WAITING_LEASES = 2 * SplitStore.MOST_SPLITS;

    public void mount(Router router) {
        Routing<AdminExchange> routing = new Routing<>(
                router,
                route -> {
                    route.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
                    return new AdminExchange(route);
                },
                audit);
        RedisLinks links = new RedisLinks(vertx, services.redis());
        routing.addGetAndHead(PREFIX + "/me", (route, exchange) -> exchange.reply(200, exchange.describeUser()));
        mountStatus(routing, links);
        mountOutbox(routing, links);
        new EventEndpoints(vertx, services.clock(), history, intakes, gateway).mount(routing, PREFIX);
        Managers managers = Managers.open(vertx, services);
        String queue = PREFIX + "/queues/:queue";
        new JobEndpoint(managers.jobs()).mountForOperator(new JsonRoutes(routing, queue, this::queueIn));
        new DeadLetterEndpoint(new DeadLetters(links))
                .mount(new JsonRoutes(routing, queue, route -> Call.require(Feature.CONSUMER_GROUPS, queueIn(route))));
    }

    private void mountStatus(Routing<AdminExchange> routing, RedisLinks links) {
        StatusReport status = new StatusReport(vertx, services, intakes, links, splits, gateway);
        routing.addGetAndHead(
                PREFIX + "/status",
                (route, exchange) -> status.read(exchange.showsPayloads())
                        .onComplete(
                                json -> exchange.reply(200, json.set("user", exchange.describeUser())),
                                exchange::fail));
    }

    private void mountOutbox(Routing<AdminExchange> routing, RedisLinks links) {
        Outbox outbox = services.destinations().connect(vertx, "admin", CONNECTIONS);
        Outbox spare = services.spare() == null ? null : services.spare().connect(vertx, "admin", 1);
        Outboxes.Finder outboxes = new Outboxes.Finder(outbox, spare, intakes);
        JsonRoutes routes = routesAfter(routing, outboxes::requireAny);
        routing.add(HttpMethod.GET, PREFIX + "/outbox/export", (route, exchange) -> {
            outboxes.requireAny();
            new RowExport(outboxes.find(exchange).rows()).send(route, exchange);
        });
        Clock clock = services.clock();
        RowEndpoints.mount(
                routes,
                outboxes,
                new RowRetry.Means(
                        new RetryCheck(links),
                        gateway::config,
                        new Evaluator(clock),
                        clock,
                        history == null ? null : history.renames()));
        new QueueEndpoints(vertx, services, intakes.gauges()).mount(routes, outboxes);
        Workers workers = Workers.open(vertx, services, new Semaphore(MOST_WAITING_LEASES));
        new SplitRoutes(vertx, services, splits, outbox.splits(), workers, gateway::config)
                .mount(routing, PREFIX, route -> new AdminExchange(route).actor(), outboxes::requirePostgres);
        new TenantEndpoints(vertx, tenants, tenantStore, gateway::config)
                .mount(routing, PREFIX, outboxes::requirePostgres);
        new AuditEndpoint(audit, outbox.audit(), clock).mount(routesAfter(routing, outboxes::requirePostgres));
    }

    private static JsonRoutes routesAfter(Routing<AdminExchange> routing, Runnable check) {
        return new JsonRoutes(routing, PREFIX, route -> {
            check.run();
            return null;
        });
    }

    private Queue queueIn(RoutingContext route) {
        return Call.known(services.queues(), Query.storable("queue", route.pathParam("queue")));
    }
}
