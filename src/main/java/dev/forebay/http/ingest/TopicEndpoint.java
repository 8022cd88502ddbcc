package dev.forebay.http.ingest;

import dev.forebay.base.Clock;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.config.RouteConfig;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.TopicConfig;
import dev.forebay.config.yaml.Units;
import dev.forebay.history.Recorder;
import dev.forebay.http.api.Problem;
import dev.forebay.http.ingest.EntryParser.Entry;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.Exchange;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.Subject;
import dev.forebay.queue.Feature;
import dev.forebay.queue.QueueConfig;
import dev.forebay.routing.Evaluation;
import dev.forebay.routing.Evaluator;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.JobResult;
import dev.forebay.routing.RequestVariables;
import dev.forebay.routing.RoutedJob;
import dev.forebay.routing.Routes;
import dev.forebay.routing.TopicEvent;
import dev.forebay.webhook.RequestFilter;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/topics/{topic}/events}, for all event loops. */
public final class TopicEndpoint {
    private record Topic(
            TopicConfig config, Routes routes, BodyHandling handling, IngestReport report, Evaluator evaluator) {}

    private record Publication(
            Topic topic, ClientConfig client, @Nullable IdempotencyHeader key, RequestVariables variables) {}

    private record Routed(List<TopicEvent> events, Fanout fanout) {}

    private final ServerConfig server;
    private final Clients clients;
    private final Metrics metrics;
    private final @Nullable Recorder recorder;
    private final Clock clock;
    private final Timer duration;
    private volatile Map<String, Topic> byName = Map.of();

    public TopicEndpoint(Config config, Clients clients, Metrics metrics, @Nullable Recorder recorder, Clock clock) {
        this.recorder = recorder;
        this.server = config.server();
        this.clients = clients;
        this.metrics = metrics;
        this.clock = clock;
        this.duration = metrics.requestDuration("topics");
        reload(config);
    }

    public void reload(Config config) {
        Map<String, Topic> topics = new HashMap<>();
        config.topics().forEach((name, topic) -> {
            IngestReport report = new IngestReport("topic", name, metrics, clock);
            Routes routes = new Routes(topic.routes());
            BodyHandling handling = new BodyHandling(
                    server.maxBodySize(), routes.maxQuickBody(), Estimates.ofTopic(topic, routes, server));
            topics.put(name, new Topic(topic, routes, handling, report, new Evaluator(clock)));
        });
        byName = topics;
    }

    public void publish(Exchange exchange, RoutingContext route, Submitter submitter) {
        String name = route.pathParam("topic");
        HttpServerRequest request = exchange.request();
        exchange.trail().deliversTo(new Subject(Subject.Type.TOPIC, name), "/v1/topics/{topic}/events");
        ClientConfig client = clients.authenticate(exchange);
        Topic topic = byName.get(name);
        if (topic == null) {
            throw new Problem(Problem.Code.UNKNOWN_TOPIC, "No topic of this name is configured");
        }
        if (!client.may(ClientConfig.Right.PUBLISH, name)) {
            throw new Problem(Problem.Code.FORBIDDEN, "The client " + client.name() + " may not publish to this topic");
        }
        RequestVariables variables = RequestFilter.OF_PRODUCERS.variablesOf(request.headers(), request.query());
        Publication publication = new Publication(topic, client, IdempotencyHeader.of(request, client), variables);
        exchange.timeWith(duration);
        exchange.read(
                topic.handling(),
                (body, sent) -> receive(publication, body, exchange.trail().receivedAt()),
                routing -> routing.compose(routed -> submit(exchange, submitter, publication, routed))
                        .onComplete(results -> Replies.toProducer(exchange, results, true), exchange::fail));
    }

    private Future<List<JobResult>> submit(
            Exchange exchange, Submitter submitter, Publication publication, Routed routed) {
        publication.topic().report().routed(routed.fanout());
        return submitter
                .submit(exchange, routed.fanout(), publication.variables())
                .onSuccess(results -> {
                    if (recorder != null) {
                        recorder.published(
                                Deliveries.incoming(exchange),
                                publication.topic().config(),
                                routed.events(),
                                results);
                    }
                });
    }

    private Future<Routed> receive(Publication publication, byte[] body, long now) {
        List<Entry> events = EntryParser.parse(body, EntryParser.Kind.EVENT).entries();
        Topic topic = publication.topic();
        return topic.routes().hasExpressions() || topic.config().schema() != null
                ? topic.evaluator().run(() -> route(publication, events, now))
                : Future.succeededFuture(route(publication, events, now));
    }

    private Routed route(Publication publication, List<Entry> events, long now) {
        TopicConfig topic = publication.topic().config();
        events.forEach(event -> check(topic, event));
        Evaluation evaluation = new Evaluation(server, publication.variables());
        Fanout fanout = new Fanout();
        List<TopicEvent> published = new ArrayList<>(events.size());
        String key = publication.key() == null ? null : publication.key().key();
        for (int index = 0; index < events.size(); index++) {
            Entry event = events.get(index);
            String name = Objects.requireNonNullElse(event.name(), topic.name());
            published.add(new TopicEvent(
                    topic.name(),
                    publication.client().name(),
                    key,
                    index,
                    event.id(),
                    name,
                    event.data(),
                    event.options()));
            fanout.made(event.data().length);
            publication.topic().routes().route(published.get(index).arrivingAt(now), evaluation, fanout);
            if (fanout.isTooLarge()) {
                String limit = fanout.jobs().size() > Fanout.MAX_JOBS
                        ? "make over " + Fanout.MAX_JOBS + " jobs"
                        : "make options that take over " + Units.describeBytes(Fanout.MAX_OPTION_BYTES);
                throw new Problem(
                        Problem.Code.TOO_MANY_JOBS,
                        "The routes " + limit + " of these events; send at most " + index + " at a time");
            }
        }
        for (RoutedJob routed : fanout.jobs()) {
            if (routed.job().error() == null && routed.queue().has(Feature.DURABLE)) {
                String path = events.get(routed.index()).path();
                JobParser.checkSize(routed.job(), routed.queue().config(), path);
            }
        }
        return new Routed(published, fanout);
    }

    private static void check(TopicConfig topic, Entry event) {
        if (event.options().jobId() != null) {
            String flaw = "cannot be shared by the jobs of an event; give the event an id";
            throw Problem.at(Problem.Code.INVALID_JOB, new InvalidField("opts.jobId", flaw).under(event.path()));
        }
        for (RouteConfig route : topic.routes()) {
            QueueConfig queue = route.queue().config();
            JobParser.checkOptions(queue.applicable(event.options()), queue, event.path());
        }
        try {
            if (topic.schema() != null) {
                topic.schema().check(Json.exactTree(event.data()));
            }
        } catch (InvalidField violation) {
            throw Problem.at(
                    Problem.Code.SCHEMA_VIOLATION, violation.under("data").under(event.path()));
        }
    }
}
