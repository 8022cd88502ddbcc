package dev.forebay.http.ingest;

import dev.forebay.base.Clock;
import dev.forebay.base.Json;
import dev.forebay.body.Body;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.ServerConfig;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.Query;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Job;
import dev.forebay.metrics.Subject;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.routing.JobResult;
import dev.forebay.routing.RoutedJob;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/queues/{queue}/jobs}. */
public record JobsEndpoint(ServerConfig server, Clients clients, Timer duration, Clock clock) {
    public void add(Exchange exchange, RoutingContext route, Submitter submitter, ResultWaits waits) {
        exchange.trail().deliversTo(Subject.queue(route.pathParam("queue")), "/v1/queues/{queue}/jobs");
        ClientConfig client = clients.authenticate(exchange);
        Queue queue = clients.queueFor(client, route.pathParam("queue"), ClientConfig.Right.PRODUCE, "add to");
        IdempotencyHeader key = IdempotencyHeader.of(exchange.request(), client);
        Duration wait = Query.waitIn(route);
        if (!wait.isZero()) {
            Call.require(Feature.WORKERS, queue);
        }
        exchange.timeWith(duration);

        exchange.read(
                new BodyHandling(server.maxBodySize(), Integer.MAX_VALUE, Estimates::ofJobs),
                (body, sent) -> JobParser.parse(body, queue.config(), clock.epochMillis()),
                parsed -> {
                    if (parsed.isList() && !wait.isZero()) {
                        throw Query.invalid("wait", "is for one job, and not for an array");
                    }
                    Future<List<JobResult>> stored = submitter.submit(exchange, routed(parsed, queue, key));
                    stored.onFailure(exchange::fail);
                    if (wait.isZero()) {
                        stored.onSuccess(results -> Replies.toProducer(exchange, results, parsed.isList()));
                    } else {
                        stored.onSuccess(results -> waits.reply(exchange, client, results.get(0), wait, Json.object()));
                    }
                });
    }

    static RoutedJob routed(Queue queue, int index, Job job) {
        return new RoutedJob(queue, null, index, job, new ExpressionInput(Body.of(job.data()), job.name()));
    }

    private static List<RoutedJob> routed(JobParser.Parsed parsed, Queue queue, @Nullable IdempotencyHeader key) {
        List<RoutedJob> jobs = new ArrayList<>(parsed.jobs().size());
        for (Job job : parsed.jobs()) {
            int index = jobs.size();
            jobs.add(routed(queue, index, key == null ? job : job.keyed(key.forJob(queue, index, job.arrivedAt()))));
        }
        return jobs;
    }
}
