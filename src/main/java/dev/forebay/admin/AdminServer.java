package dev.forebay.admin;

import dev.forebay.config.AdminConfig;
import dev.forebay.config.yaml.Secret;
import dev.forebay.http.api.OpenApi;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Serves probes, metrics, the admin API and the dashboard. */
public final class AdminServer {
    private static final int IDLE_SECONDS = 120;
    private static final String PLAIN_TEXT = "text/plain; charset=utf-8";
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

    private volatile AdminConfig config;
    private final Metrics metrics;
    private final BooleanSupplier ready;
    private final Consumer<Router> api;

    /** {@code api} adds the routes under {@code /admin}, which need the token. It is called on the server's event loop. */
    public AdminServer(AdminConfig config, Metrics metrics, BooleanSupplier ready, Consumer<Router> api) {
        this.config = config;
        this.metrics = metrics;
        this.ready = ready;
        this.api = api;
    }

    /** Gives the port. */
    public Future<Integer> listen(Vertx vertx) {
        return vertx.createHttpServer(
                        new HttpServerOptions().setHttp2ClearTextEnabled(false).setIdleTimeout(IDLE_SECONDS))
                .connectionHandler(connection -> connection.exceptionHandler(reset -> {}))
                .requestHandler(routes(vertx))
                .listen(config.port(), config.host())
                .map(HttpServer::actualPort);
    }

    /** Takes the token. The port stays where it is. */
    public void reload(AdminConfig reloaded) {
        config = reloaded;
    }

    private Router routes(Vertx vertx) {
        Router router = Router.router(vertx);
        readOnly(router, "/livez", route -> send(route, 200, PLAIN_TEXT, "live\n"));
        readOnly(router, "/readyz", this::sendReadiness);
        readOnly(router, "/metrics", this::sendMetrics);
        readOnly(router, OpenApi.PATH, route -> send(route, 200, "application/json", OpenApi.json()));
        router.route("/admin/*").handler(this::requireToken);
        api.accept(router);
        DashboardRoutes.mount(router, this::requireApi);
        router.errorHandler(
                400, route -> refuse(route, ProblemCode.BAD_REQUEST, "The URL or Host header is not valid"));
        router.errorHandler(
                404,
                route -> refuse(
                        route,
                        ProblemCode.NOT_FOUND,
                        "The paths here are /livez, /readyz, /metrics, the dashboard at / and the API under /admin/v1"));
        return router;
    }

    private void sendReadiness(RoutingContext route) {
        boolean isReady = ready.getAsBoolean();
        send(route, isReady ? 200 : 503, PLAIN_TEXT, isReady ? "ready\n" : "not ready\n");
    }

    /** A scrape reads files under /proc, among other things, so it stays off the event loop. */
    private void sendMetrics(RoutingContext route) {
        route.vertx()
                .executeBlocking(metrics::scrape)
                .onComplete(text -> send(route, 200, PROMETHEUS_TEXT, text), route::fail);
    }

    /** Asked per request, since a reload can set or remove the token. */
    private void requireApi(RoutingContext route) {
        if (config.token() == null) {
            refuse(route, ProblemCode.NOT_FOUND, "The dashboard is off, since admin.token is not set");
        } else {
            route.next();
        }
    }

    private void requireToken(RoutingContext route) {
        Secret token = config.token();
        if (token == null) {
            refuse(route, ProblemCode.NOT_FOUND, "The admin API is off, since admin.token is not set");
        } else if (token.isBearerIn(route.request().getHeader(HttpHeaders.AUTHORIZATION))) {
            route.next();
        } else {
            refuse(route, ProblemCode.UNAUTHORIZED, "Send admin.token in the header Authorization: Bearer <token>");
        }
    }

    private static void readOnly(Router router, String path, Handler<RoutingContext> handler) {
        router.route(path).method(HttpMethod.GET).method(HttpMethod.HEAD).handler(handler);
        router.route(path)
                .handler(
                        route -> route.end(Problem.methodNotAllowed("GET, HEAD").prepare(route.response())));
    }

    private static void send(RoutingContext route, int status, String contentType, String body) {
        route.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, contentType)
                .end(body);
    }

    private static void refuse(RoutingContext route, ProblemCode code, String detail) {
        route.end(new Problem(code, detail).prepare(route.response()));
    }
}
