package dev.forebay.http.ingest;

import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Job;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.routing.RoutedJob;
import dev.forebay.webhook.VisibleRequest;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/queues/{queue}/jobs}. */
public final class JobsEndpoint {
    private final Config config;
    private final Clients clients;
    private final Timer duration;
    private final Submitter submitter;

    public JobsEndpoint(Config config, Clients clients, Metrics metrics, Submitter submitter) {
        this.config = config;
        this.clients = clients;
        this.duration = metrics.requestDuration("jobs");
        this.submitter = submitter;
    }

    public void add(Exchange exchange, String queueName) {
        ClientConfig client = clients.authenticate(exchange.request());
        Queue queue = clients.queueFor(client, queueName, ClientConfig::mayProduce, "add to");
        IdempotencyHeader key = IdempotencyHeader.of(exchange.request(), client);
        exchange.read(
                config.server().maxBodySize(),
                duration,
                (body, sent) -> JobParser.parse(body, queue.config(), System.currentTimeMillis()),
                parsed -> submit(exchange, queue, key, parsed));
    }

    private void submit(Exchange exchange, Queue queue, @Nullable IdempotencyHeader key, JobParser.Parsed parsed) {
        List<RoutedJob> jobs = new ArrayList<>(parsed.jobs().size());
        for (Job job : parsed.jobs()) {
            int index = jobs.size();
            Job marked = key == null ? job : job.marked(key.markOfJob(queue, index, job.arrivedAt()));
            jobs.add(new RoutedJob(queue, null, index, marked, new ExpressionInput(job.data(), job.name())));
        }
        HttpServerRequest request = exchange.request();
        submitter
                .submit(exchange, jobs, VisibleRequest.ofProducer(request.headers(), request.query()))
                .onComplete(results -> Replies.toProducer(exchange, results, parsed.isList()), exchange::fail);
    }
}
