package dev.forebay.http.ingest;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Clock;
import dev.forebay.base.Json;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.ServerConfig;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.Query;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.metrics.Subject;
import dev.forebay.queue.Queue;
import dev.forebay.routing.JobResult;
import dev.forebay.routing.RoutedJob;
import dev.forebay.tracing.TraceContext;
import io.micrometer.core.instrument.Timer;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** {@code POST /v1/flows}. */
public record FlowEndpoint(ServerConfig server, Clients clients, Timer duration, Clock clock) {
    public static final String PATH = "/v1/flows";

    public void add(Exchange exchange, RoutingContext route, Submitter submitter, ResultWaits waits) {
        exchange.trail().deliversTo(new Subject(Subject.Type.PATH, PATH), PATH);
        ClientConfig client = clients.authenticate(exchange);
        IdempotencyHeader key = IdempotencyHeader.of(exchange.request(), client);
        Duration wait = Query.waitIn(route);
        TraceContext trace = exchange.trail().traceContext();
        Function<String, Queue> queues = name -> clients.queueFor(client, name, ClientConfig.Right.PRODUCE, "add to");
        exchange.timeWith(duration);

        exchange.read(
                new BodyHandling(server.maxBodySize(), Integer.MAX_VALUE, Estimates::ofFlow),
                (body, sent) -> new FlowParser(queues, key, trace, clock.epochMillis()).parse(body),
                flow -> {
                    RoutedJob carrier = JobsEndpoint.routed(flow.root().queue(), 0, flow.carrier());
                    submitter
                            .submit(exchange, List.of(carrier))
                            .map(results -> unlessRefused(results.get(0)))
                            .onSuccess(
                                    added -> waits.reply(exchange, client, added, wait, childrenOf(flow.root(), added)))
                            .onFailure(exchange::fail);
                });
    }

    private static JobResult unlessRefused(JobResult result) {
        if (result.outcome().reason() == Reason.FLOW_REFUSED) {
            throw new Problem(
                    Problem.Code.INVALID_FLOW,
                    "A child's jobId is that of a job which has a parent, or which the flow would give children;"
                            + " nothing was added");
        }
        return result;
    }

    /** The children of an earlier flow with the root's jobId have ids of their own, which are not known here. */
    private static ObjectNode childrenOf(FlowParser.Node root, JobResult result) {
        boolean hasIds =
                result.status() != Status.DUPLICATE || root.job().options().jobId() == null;
        return addChildren(Json.object(), root, result.status(), hasIds);
    }

    private static ObjectNode addChildren(ObjectNode json, FlowParser.Node parent, Status status, boolean hasIds) {
        ArrayNode children = json.putArray("children");
        for (FlowParser.Node node : parent.children()) {
            ObjectNode child = children.addObject();
            if (hasIds || node.job().options().jobId() != null) {
                child.put("id", node.job().id());
            }
            child.put("queue", node.queue().name()).put("status", status.label());
            if (!node.children().isEmpty()) {
                addChildren(child, node, status, hasIds);
            }
        }
        return json;
    }
}
