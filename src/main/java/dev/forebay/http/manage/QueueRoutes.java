package dev.forebay.http.manage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Progress;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.Routing;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.server.Exchange;
import dev.forebay.queue.Queue;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Function;

/** The paths under {@code /v1/queues/{queue}} that need one right, and take and give a small JSON object. */
public final class QueueRoutes {
    /** Throws or fails with a {@link Problem}. */
    interface Operation {
        Future<ObjectNode> answer(Call call);
    }

    private static final String PREFIX = "/v1/queues/:queue";

    private final Routing routing;
    private final Function<RoutingContext, Queue> admit;
    private final Function<RoutingContext, Exchange> exchanges;
    private final Timer duration;

    /** {@code admit} throws a {@link Problem} unless the client has the right. */
    public QueueRoutes(
            Routing routing,
            Function<RoutingContext, Queue> admit,
            Function<RoutingContext, Exchange> exchanges,
            Timer duration) {
        this.routing = routing;
        this.admit = admit;
        this.exchanges = exchanges;
        this.duration = duration;
    }

    static ObjectNode describe(Progress progress) {
        return Json.object().put("changed", progress.changed()).put("more", progress.more());
    }

    void get(String path, Operation operation, String... parameters) {
        add(HttpMethod.GET, path, operation, parameters);
    }

    void delete(String path, Operation operation, String... parameters) {
        add(HttpMethod.DELETE, path, operation, parameters);
    }

    void withBody(HttpMethod method, String path, Operation operation, String... fields) {
        add(method, path, operation, new String[0], fields);
    }

    private void add(HttpMethod method, String path, Operation operation, String[] parameters, String... fields) {
        routing.add(method, PREFIX + path, route -> {
            Exchange exchange = exchanges.apply(route);
            Queue queue = admit.apply(route);
            Query query = new Query(route, parameters);
            exchange.read(
                    BodyFields.MAX_SIZE,
                    duration,
                    (body, sent) -> new BodyFields(body, fields),
                    body -> operation
                            .answer(new Call(queue, query, body, exchange))
                            .onComplete(reply -> exchange.reply(200, reply), exchange::fail));
        });
    }
}
