package dev.forebay.admin;

import dev.forebay.base.Periodic;
import dev.forebay.config.store.PostgresConfig;
import dev.forebay.http.api.JobEndpoint;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.Routing;
import dev.forebay.intake.Intakes;
import dev.forebay.manage.Managers;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.routing.SplitWatcher;
import dev.forebay.services.Services;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.function.BooleanSupplier;

/** The routes under {@code /admin/v1}, on store connections of their own. It lives on the admin port's event loop. */
public record AdminApi(
        Vertx vertx,
        Services services,
        PostgresConfig postgres,
        Intakes intakes,
        SplitWatcher splitWatcher,
        BooleanSupplier ready) {
    private static final String PREFIX = "/admin/v1";
    private static final int CONNECTIONS = 2;

    public void mount(Router router) {
        Routing<AdminExchange> routing = new Routing<>(router, route -> {
            route.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            return new AdminExchange(route);
        });
        mountStatus(routing);
        mountOutbox(routing);
        Managers managers = Managers.open(vertx, services);
        new JobEndpoint(managers.jobs())
                .mountForOperator(new JsonRoutes(routing, PREFIX + "/queues/:queue", this::queueIn));
    }

    private void mountStatus(Routing<AdminExchange> routing) {
        BacklogBreakdown breakdown = new BacklogBreakdown(vertx, services, intakes.gauges());
        new Periodic(vertx, () -> breakdown.pauseMillis(services.intervals().breakdown()), breakdown::count).start();
        RedisLinks links = new RedisLinks(vertx, services.redis());
        StatusReport status = new StatusReport(
                postgres, services.queues(), services.metrics(), intakes, links, splitWatcher, breakdown, ready);
        routing.addGetAndHead(PREFIX + "/status", (route, exchange) -> status.send(exchange));
    }

    private void mountOutbox(Routing<AdminExchange> routing) {
        Outbox outbox = services.destinations().connect(vertx, "admin", CONNECTIONS);
        JsonRoutes routes = new JsonRoutes(routing, PREFIX, route -> {
            requireOutbox();
            return null;
        });
        routing.add(HttpMethod.GET, PREFIX + "/outbox/export", (route, exchange) -> {
            requireOutbox();
            new RowExport(outbox.rows()).send(route, exchange);
        });
        new RowEndpoints(outbox.rows()).mount(routes);
        new QueueEndpoints(vertx, services, intakes.gauges(), outbox).mount(routes);
        new SplitEndpoints(vertx, services.queues(), outbox.splits(), services.intervals()).mount(routes);
    }

    private Queue queueIn(RoutingContext route) {
        return QueueEndpoints.known(services.queues(), new Query(route).textInPath("queue"));
    }

    /** No request waits on a Postgres that is known to be down. */
    private void requireOutbox() {
        String fault = intakes.outboxFault();
        if (fault != null) {
            throw AdminExchange.outboxUnavailable(fault);
        }
    }
}
