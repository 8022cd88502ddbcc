package dev.forebay.http.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Affected;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Routes under one prefix that take and give a small JSON object. Each names the parameters or fields that it takes.
 * The role that it needs, and whether it is audited, are in its {@link ApiOperation}.
 *
 * @param admit throws a {@link Problem} to refuse a request, and otherwise gives its queue if the routes are about one
 * @param explain turns the failure of an operation into a {@link Problem} where it can
 */
public record JsonRoutes(
        Routing<?> routing,
        String prefix,
        Function<RoutingContext, @Nullable Queue> admit,
        UnaryOperator<Throwable> explain) {
    /** Throws or fails with a {@link Problem}. */
    public interface Operation {
        Future<ObjectNode> answer(Call call);
    }

    public JsonRoutes(Routing<?> routing, String prefix, Function<RoutingContext, @Nullable Queue> admit) {
        this(routing, prefix, admit, failure -> failure);
    }

    public void get(String path, Operation operation, String... parameters) {
        add(HttpMethod.GET, path, operation, parameters);
    }

    public void post(String path, Operation operation, String... parameters) {
        add(HttpMethod.POST, path, operation, parameters);
    }

    public void delete(String path, Operation operation, String... parameters) {
        add(HttpMethod.DELETE, path, operation, parameters);
    }

    public void withBody(HttpMethod method, String path, Operation operation, String... fields) {
        add(method, path, operation, new String[0], fields);
    }

    private void add(HttpMethod method, String path, Operation operation, String[] parameters, String... fields) {
        ApiOperation described = ApiOperation.of(method, prefix + path);
        routing.add(method, prefix + path, (route, exchange) -> {
            Queue queue = admit.apply(route);
            Query query = new Query(route, parameters);
            exchange.readFields(fields, body -> {
                Call call = new Call(queue, query, body, exchange, new Affected());
                Future<ObjectNode> answer = described.isAudited() && !body.flag("dryRun")
                        ? new AuditedCall(routing.audit(), described.id(), route, call)
                                .run(() -> answer(operation, call))
                        : answer(operation, call);
                answer.onComplete(json -> exchange.reply(200, json), exchange::fail);
            });
        });
    }

    private Future<ObjectNode> answer(Operation operation, Call call) {
        try {
            return operation.answer(call).recover(failure -> Future.failedFuture(explain.apply(failure)));
        } catch (RuntimeException failure) {
            return Future.failedFuture(failure);
        }
    }
}
