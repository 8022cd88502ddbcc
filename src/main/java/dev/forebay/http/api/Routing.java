package dev.forebay.http.api;

import dev.forebay.http.problem.Problem;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A router on which a known path refuses the other methods by naming its own. */
public final class Routing {
    private final Router router;
    private final Map<String, Map<String, Handler<RoutingContext>>> byPath = new HashMap<>();

    public Routing(Router router) {
        this.router = router;
    }

    public void add(HttpMethod method, String path, Handler<RoutingContext> handler) {
        byPath.computeIfAbsent(path, absent -> {
                    Map<String, Handler<RoutingContext>> byMethod = new LinkedHashMap<>();
                    router.route(path)
                            .handler(route -> byMethod.getOrDefault(
                                            route.request().method().name(),
                                            other -> other.fail(
                                                    Problem.methodNotAllowed(String.join(", ", byMethod.keySet()))))
                                    .handle(route));
                    return byMethod;
                })
                .put(method.name(), handler);
    }
}
