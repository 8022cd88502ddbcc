package dev.forebay.http.ingest;

import dev.forebay.base.Clock;
import dev.forebay.body.Body;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.ServerConfig;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Job;
import dev.forebay.metrics.Subject;
import dev.forebay.queue.Queue;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.routing.RoutedJob;
import dev.forebay.webhook.RequestFilter;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/queues/{queue}/jobs}. */
public record JobsEndpoint(ServerConfig server, Clients clients, Timer duration, Clock clock) {
    public void add(Exchange exchange, RoutingContext route, Submitter submitter) {
        exchange.trail().deliversTo(Subject.queue(route.pathParam("queue")), "/v1/queues/{queue}/jobs");
        ClientConfig client = clients.authenticate(exchange);
        Queue queue = clients.queueFor(client, route.pathParam("queue"), ClientConfig.Right.PRODUCE, "add to");
        IdempotencyHeader key = IdempotencyHeader.of(exchange.request(), client);
        exchange.timeWith(duration);

        exchange.read(
                new BodyHandling(server.maxBodySize(), Integer.MAX_VALUE, Estimates::ofJobs),
                (body, sent) -> JobParser.parse(body, queue.config(), clock.epochMillis()),
                parsed -> submit(exchange, submitter, routed(parsed, queue, key), parsed.isList()));
    }

    private static List<RoutedJob> routed(JobParser.Parsed parsed, Queue queue, @Nullable IdempotencyHeader key) {
        List<RoutedJob> jobs = new ArrayList<>(parsed.jobs().size());
        for (Job job : parsed.jobs()) {
            int index = jobs.size();
            Job keyed = key == null ? job : job.keyed(key.forJob(queue, index, job.arrivedAt()));
            jobs.add(new RoutedJob(queue, null, index, keyed, new ExpressionInput(Body.of(job.data()), job.name())));
        }
        return jobs;
    }

    private static void submit(Exchange exchange, Submitter submitter, List<RoutedJob> jobs, boolean asList) {
        HttpServerRequest request = exchange.request();
        long madeBytes = jobs.stream().mapToLong(routed -> routed.job().size()).sum();
        submitter
                .submit(
                        exchange,
                        jobs,
                        madeBytes,
                        RequestFilter.OF_PRODUCERS.variablesOf(request.headers(), request.query()))
                .onComplete(results -> Replies.toProducer(exchange, results, asList), exchange::fail);
    }
}
