package dev.forebay.http.api;

import static java.util.Objects.requireNonNull;

import dev.forebay.audit.Audit;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a port's requests to their endpoints. A known path refuses the other methods by naming its own. */
public final class Routing<E extends JsonExchange> {
    private final Router router;
    private final Function<RoutingContext, E> exchanges;
    private final @Nullable Audit audit;
    private final Map<String, Map<String, BiConsumer<RoutingContext, E>>> byPath = new HashMap<>();

    /** The audit is null for routes that change nothing. */
    public Routing(Router router, Function<RoutingContext, E> exchanges, @Nullable Audit audit) {
        this.audit = audit;
        this.router = router;
        this.exchanges = exchanges;
    }

    /** Whatever the endpoint throws fails its exchange. {@code Allow} lists methods in the order they were added. */
    public void add(HttpMethod method, String path, BiConsumer<RoutingContext, E> endpoint) {
        Map<String, BiConsumer<RoutingContext, E>> byMethod =
                byPath.computeIfAbsent(path, absent -> new LinkedHashMap<>());
        if (byMethod.isEmpty()) {
            router.route(path).handler(route -> serve(route, byMethod));
        }
        ApiOperation operation = ApiOperation.of(method, path);
        byMethod.put(method.name(), (route, exchange) -> {
            exchange.authorize(operation);
            endpoint.accept(route, exchange);
        });
    }

    public void addGetAndHead(String path, BiConsumer<RoutingContext, E> endpoint) {
        add(HttpMethod.GET, path, endpoint);
        add(HttpMethod.HEAD, path, endpoint);
    }

    /** Answers the requests that the router itself refuses with this code's status. */
    public void explain(Problem.Code code, String detail) {
        router.errorHandler(code.status(), route -> exchanges.apply(route).fail(new Problem(code, detail)));
    }

    Audit audit() {
        return requireNonNull(audit);
    }

    private void serve(RoutingContext route, Map<String, BiConsumer<RoutingContext, E>> byMethod) {
        E exchange = exchanges.apply(route);
        BiConsumer<RoutingContext, E> endpoint =
                byMethod.get(route.request().method().name());
        try {
            if (endpoint == null) {
                throw Problem.methodNotAllowed(String.join(", ", byMethod.keySet()));
            }
            endpoint.accept(route, exchange);
        } catch (RuntimeException failure) {
            exchange.fail(failure);
        }
    }
}
