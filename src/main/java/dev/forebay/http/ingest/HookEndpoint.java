package dev.forebay.http.ingest;

import dev.forebay.base.Clock;
import dev.forebay.config.Config;
import dev.forebay.config.sender.Provider;
import dev.forebay.http.api.Problem;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.http.server.Capacity;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Status;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.metrics.Subject;
import dev.forebay.routing.Evaluator;
import dev.forebay.webhook.HandshakeRefused;
import dev.forebay.webhook.ReceivedRequest;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Verification;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** {@code /hooks/{source}}, for all event loops. The busiest path is found by one lookup, with no router. */
public final class HookEndpoint {
    public static final String PREFIX = "/hooks/";

    /** The party is the source's path, which no client can have as its name. */
    private record Hook(
            String party,
            Subject subject,
            SourceMetrics counts,
            Source source,
            BodyHandling handling,
            IngestReport report,
            Evaluator evaluator) {}

    private final Metrics metrics;
    private final Capacity capacity;
    private final Clock clock;
    private final Timer duration;
    private volatile Map<String, Hook> byPath = Map.of();

    public HookEndpoint(Config config, Metrics metrics, Capacity capacity, Clock clock) {
        this.metrics = metrics;
        this.capacity = capacity;
        this.clock = clock;
        this.duration = metrics.requestDuration("hooks");
        reload(config);
    }

    public void reload(Config config) {
        Map<String, Hook> hooks = new HashMap<>();
        config.sources().forEach((name, settings) -> {
            IngestReport report = new IngestReport("source", name, metrics, clock);
            Source source = new Source(settings, config.server());
            BodyHandling handling = new BodyHandling(
                    settings.maxBodySize(), source.maxQuickBody(), Estimates.ofSource(source, config.server()));
            Hook hook = new Hook(
                    PREFIX + name,
                    new Subject(Subject.Type.SOURCE, name),
                    metrics.ofSource(name),
                    source,
                    handling,
                    report,
                    new Evaluator(clock));
            hooks.put(PREFIX + name, hook);
            // Senders do not follow redirects, so a trailing slash is served as it is.
            hooks.put(PREFIX + name + "/", hook);
        });
        byPath = hooks;
    }

    public void handle(Exchange exchange, Submitter submitter) {
        HttpServerRequest request = exchange.request();
        String path = request.path();
        Hook hook = byPath.get(path);
        if (hook == null) {
            // What follows the name may be a secret.
            String name = path.substring(PREFIX.length()).replaceFirst("(?s)/.+", "/...");
            exchange.deliversTo(new Subject(Subject.Type.SOURCE, name));
            throw new Problem(Problem.Code.UNKNOWN_SOURCE, "No source of this name is configured");
        }
        exchange.deliversTo(hook.subject());
        Source source = hook.source();
        HttpMethod method = request.method();
        if (!method.equals(HttpMethod.POST)
                && !List.of(source.methods().split(", ", -1)).contains(method.name())) {
            throw Problem.methodNotAllowed(source.methods());
        }
        MultiMap headers = request.headers();
        String query = request.query();
        exchange.timeWith(duration);
        exchange.chargeTo(hook.party());
        exchange.read(
                hook.handling(),
                (body, sent) ->
                        receive(hook, method, new Delivery(path, query, headers, body, sent, clock.epochMillis())),
                receiving -> receiving
                        .compose(received -> submit(exchange, submitter, hook, received))
                        .onFailure(exchange::fail));
    }

    private Future<ReceivedRequest> receive(Hook hook, HttpMethod method, Delivery delivery) {
        Source source = hook.source();
        try {
            ReceivedRequest handshake = source.answerUnsignedHandshake(method, delivery);
            if (handshake != null) {
                return Future.succeededFuture(handshake);
            }
        } catch (HandshakeRefused refused) {
            String reason = String.valueOf(refused.getMessage());
            hook.report().refused("handshake", reason, () -> source.loggableUrl(delivery));
            throw new Problem(Problem.Code.FORBIDDEN, reason);
        }
        Verification verdict = source.verify(delivery);
        if (verdict != Verification.VERIFIED) {
            hook.report().refused(verdict.label(), verdict.explanation(), () -> source.loggableUrl(delivery));
            Problem problem = new Problem(Problem.Code.INVALID_SIGNATURE, verdict.explanation());
            // Some clients send their password only once they are asked for it.
            throw source.config().provider() == Provider.BASIC ? problem.challenge("Basic realm=\"forebay\"") : problem;
        }
        // Only a verified request counts, so that strangers cannot use up a sender's rate limit.
        capacity.admit(source.config());
        return source.hasExpressions()
                ? hook.evaluator().run(() -> source.receive(delivery))
                : Future.succeededFuture(source.receive(delivery));
    }

    private static Future<List<JobResult>> submit(
            Exchange exchange, Submitter submitter, Hook hook, ReceivedRequest received) {
        hook.report().routed(received.fanout());
        return submitter
                .submit(exchange, received.fanout(), received.variables())
                .onSuccess(results -> {
                    count(hook.counts(), results);
                    Replies.toSender(exchange, results, received.answer());
                });
    }

    /** A request with a job that has failed is counted as it is refused. */
    private static void count(SourceMetrics counts, List<JobResult> results) {
        SourceMetrics.Result result = SourceMetrics.Result.UNMATCHED;
        for (JobResult job : results) {
            if (job.status() == Status.FAILED) {
                return;
            }
            if (job.status() != Status.UNMATCHED && result != SourceMetrics.Result.ACCEPTED) {
                result = job.status() == Status.DUPLICATE
                        ? SourceMetrics.Result.DUPLICATE
                        : SourceMetrics.Result.ACCEPTED;
            }
        }
        counts.note(result);
    }
}
