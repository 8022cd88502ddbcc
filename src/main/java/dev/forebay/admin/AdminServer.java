package dev.forebay.admin;

import dev.forebay.config.AdminConfig;
import dev.forebay.http.api.OpenApi;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.RequestLog;
import dev.forebay.http.api.Routing;
import dev.forebay.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Serves probes, metrics, the admin API and the dashboard. */
public final class AdminServer {
    private static final int IDLE_SECONDS = 120;
    private static final String IS_OFF = " is off, since admin.token is not set and admin.users has nobody";
    private static final String PLAIN_TEXT = "text/plain; charset=utf-8";
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

    private volatile AdminConfig config;
    private final Metrics metrics;
    private final RequestLog log;
    private final BooleanSupplier ready;
    private final Consumer<Router> api;

    /** {@code api} adds the routes under {@code /admin}, which need a token. It is called on the server's event loop. */
    public AdminServer(
            AdminConfig config, Metrics metrics, RequestLog log, BooleanSupplier ready, Consumer<Router> api) {
        this.log = log;
        this.config = config;
        this.metrics = metrics;
        this.ready = ready;
        this.api = api;
    }

    /** Gives the port. */
    public Future<Integer> listen(Vertx vertx) {
        Router router = routes(vertx);
        HttpServerOptions options =
                new HttpServerOptions().setHttp2ClearTextEnabled(false).setIdleTimeout(IDLE_SECONDS);
        if (config.tls() != null) {
            options.setSsl(true).setKeyCertOptions(config.tls().identity());
        }
        return vertx.createHttpServer(options)
                .connectionHandler(connection -> connection.exceptionHandler(reset -> {}))
                .requestHandler(request -> router.handle(named(request)))
                .invalidRequestHandler(
                        request -> HttpServerRequest.DEFAULT_INVALID_REQUEST_HANDLER.handle(named(request)))
                .listen(config.port(), config.host())
                .map(HttpServer::actualPort);
    }

    /** Takes the users. The port stays as it is. */
    public void reload(AdminConfig reloaded) {
        config = reloaded;
    }

    /** Probes and scrapes would drown the rest of the access log. */
    private HttpServerRequest named(HttpServerRequest request) {
        UUID id = log.nextId();
        String path = String.valueOf(request.path());
        request.response().putHeader(RequestLog.ID_HEADER, id.toString());
        if (log.logsAccess() && path.startsWith("/admin/")) {
            long startedNanos = System.nanoTime();
            request.response().endHandler(ended -> log.access(id, request, path, startedNanos));
        }
        return request;
    }

    private Router routes(Vertx vertx) {
        Router router = Router.router(vertx);
        Routing<AdminExchange> routing = new Routing<>(router, AdminExchange::new, null);
        routing.addGetAndHead("/livez", (route, exchange) -> exchange.send(200, PLAIN_TEXT, "live\n"));
        routing.addGetAndHead("/readyz", (route, exchange) -> sendReadiness(exchange));
        routing.addGetAndHead("/metrics", this::sendMetrics);
        routing.addGetAndHead(OpenApi.PATH, (route, exchange) -> exchange.send(200, "application/json", OpenApi.JSON));
        router.route("/admin/*").handler(this::requireToken);
        api.accept(router);
        DashboardRoutes.mount(router, this::requireApi);
        routing.explain(Problem.Code.BAD_REQUEST, "The URL or Host header is not valid");
        routing.explain(
                Problem.Code.NOT_FOUND,
                "The paths here are /livez, /readyz, /metrics, the dashboard at / and the API under /admin/v1");
        return router;
    }

    private void sendReadiness(AdminExchange exchange) {
        boolean isReady = ready.getAsBoolean();
        exchange.send(isReady ? 200 : 503, PLAIN_TEXT, isReady ? "ready\n" : "not ready\n");
    }

    /** A scrape reads files under /proc, among other things, so it stays off the event loop. */
    private void sendMetrics(RoutingContext route, AdminExchange exchange) {
        route.vertx()
                .executeBlocking(metrics::scrape)
                .onComplete(text -> exchange.send(200, PROMETHEUS_TEXT, text), route::fail);
    }

    /** This is checked for each request, since a reload can add or remove users. */
    private void requireApi(RoutingContext route) {
        if (config.users().isEmpty()) {
            refuse(route, Problem.Code.NOT_FOUND, "The dashboard" + IS_OFF);
        } else {
            route.next();
        }
    }

    private void requireToken(RoutingContext route) {
        AdminConfig current = config;
        AdminConfig.User user = current.userOf(route.request().getHeader(HttpHeaders.AUTHORIZATION));
        if (current.users().isEmpty()) {
            refuse(route, Problem.Code.NOT_FOUND, "The admin API" + IS_OFF);
        } else if (user != null) {
            route.put(AdminExchange.USER, user).next();
        } else {
            refuse(
                    route,
                    Problem.Code.UNAUTHORIZED,
                    "Send admin.token or a user's token in the header Authorization: Bearer <token>");
        }
    }

    private static void refuse(RoutingContext route, Problem.Code code, String detail) {
        new AdminExchange(route).fail(new Problem(code, detail));
    }
}
