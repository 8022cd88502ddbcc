package dev.forebay.http.ingest;

import dev.forebay.config.Config;
import dev.forebay.config.sender.Provider;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.http.server.Capacity;
import dev.forebay.http.server.Exchange;
import dev.forebay.metrics.Metrics;
import dev.forebay.routing.Evaluator;
import dev.forebay.webhook.HandshakeRefused;
import dev.forebay.webhook.ReceivedRequest;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.verify.Verification;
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

    private record Hook(Source source, SourceReport report, RoutingReport routing, Evaluator evaluator) {}

    private final Metrics metrics;
    private final Capacity capacity;
    private final Timer duration;
    private volatile Map<String, Hook> byPath;

    public HookEndpoint(Config config, Metrics metrics, Capacity capacity) {
        this.metrics = metrics;
        this.capacity = capacity;
        this.duration = metrics.requestDuration("hooks");
        this.byPath = hooksOf(config, metrics);
    }

    public void reload(Config config) {
        byPath = hooksOf(config, metrics);
    }

    private static Map<String, Hook> hooksOf(Config config, Metrics metrics) {
        Map<String, Hook> byPath = new HashMap<>();
        config.sources().forEach((name, settings) -> {
            Source source = new Source(settings, config.server());
            Hook hook = new Hook(
                    source,
                    new SourceReport(source, metrics),
                    new RoutingReport("source", name, metrics),
                    new Evaluator(name));
            byPath.put(PREFIX + name, hook);
            // Senders do not follow redirects.
            byPath.put(PREFIX + name + "/", hook);
        });
        return byPath;
    }

    public void handle(Exchange exchange, Submitter submitter) {
        HttpServerRequest request = exchange.request();
        String path = request.path();
        Hook hook = byPath.get(path);
        if (hook == null) {
            throw new Problem(ProblemCode.UNKNOWN_SOURCE, "No source of this name is configured");
        }
        Source source = hook.source();
        HttpMethod method = request.method();
        if (!method.equals(HttpMethod.POST)
                && !List.of(source.methods().split(", ", -1)).contains(method.name())) {
            throw Problem.methodNotAllowed(source.methods());
        }
        MultiMap headers = request.headers();
        String query = request.query();
        exchange.read(
                source.config().limits().maxBodySize(),
                source.maxQuickBody(),
                duration,
                (body, sent) -> receive(
                        hook, method, new Delivery(path, query, headers, body, sent, System.currentTimeMillis())),
                reception -> reception
                        .compose(received -> submit(exchange, submitter, hook, received))
                        .onFailure(exchange::fail));
    }

    private Future<ReceivedRequest> receive(Hook hook, HttpMethod method, Delivery delivery) {
        Source source = hook.source();
        try {
            ReceivedRequest greeting = source.greet(method, delivery);
            if (greeting != null) {
                return Future.succeededFuture(greeting);
            }
        } catch (HandshakeRefused refused) {
            String reason = String.valueOf(refused.getMessage());
            hook.report().refused("handshake", reason, delivery);
            throw new Problem(ProblemCode.FORBIDDEN, reason);
        }
        Verification verdict = source.verify(delivery);
        if (verdict != Verification.VERIFIED) {
            hook.report().refused(verdict.label(), verdict.explanation(), delivery);
            Problem problem = new Problem(ProblemCode.INVALID_SIGNATURE, verdict.explanation());
            // Some clients send their password only once they are asked for it.
            throw source.config().provider() == Provider.BASIC ? problem.challenge("Basic realm=\"forebay\"") : problem;
        }
        // Only now, so that strangers cannot use up a sender's allowance.
        capacity.admit(source.config());
        return source.hasExpressions()
                ? hook.evaluator().run(() -> source.receive(delivery))
                : Future.succeededFuture(source.receive(delivery));
    }

    private static Future<List<JobResult>> submit(
            Exchange exchange, Submitter submitter, Hook hook, ReceivedRequest reception) {
        hook.routing().observe(reception.fanout());
        return submitter
                .submit(exchange, reception.fanout(), reception.variables())
                .onSuccess(results -> Replies.toSender(exchange, results, reception.answer()));
    }
}
