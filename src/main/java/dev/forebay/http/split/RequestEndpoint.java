package dev.forebay.http.split;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.config.Config;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.yaml.Secret;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.push.Outgoing;
import dev.forebay.queue.PushConfig;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Split;
import dev.forebay.webhook.Envelope;
import dev.forebay.webhook.Sample;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.worker.JobLeases;
import dev.forebay.worker.LeasedJob;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes the request that brings one of a split's jobs to a local URL. The caller sends it, and has no configuration
 * to tell it how a sender signs. Only the caller's own secret is used.
 */
record RequestEndpoint(Vertx vertx, JobLeases leases, Supplier<Config> config, Function<Call, Split> splitOf) {
    private static final int LONGEST_TEXT = 8192;

    private record Wanted(Queue queue, URI to, List<Secret> secrets, boolean asJob) {}

    void mount(JsonRoutes routes) {
        routes.withBody(HttpMethod.POST, "/request", this::answer, "job", "to", "secret", "asJob");
    }

    private Future<ObjectNode> answer(Call call) {
        BodyFields given = call.body();
        String id = given.text("job", LONGEST_TEXT);
        String to = given.text("to", LONGEST_TEXT);
        if (!PushConfig.isHttp(to)) {
            throw BodyFields.invalid("to", PushConfig.URL_RULE);
        }
        Wanted wanted = new Wanted(
                requireNonNull(splitOf.apply(call).own()),
                URI.create(URI.create(to).toASCIIString()),
                Stream.ofNullable(given.optionalText("secret", LONGEST_TEXT))
                        .map(Secret::new)
                        .toList(),
                given.flag("asJob"));
        return leases.reread(call.queue(), id)
                .map(found ->
                        found.orElseThrow(() -> new Problem(Problem.Code.UNKNOWN_JOB, "The split has no such job")))
                .compose(job -> vertx.executeBlocking(() -> describe(requestFor(wanted, job)), false));
    }

    private Outgoing requestFor(Wanted wanted, LeasedJob job) {
        Envelope envelope = new Envelope(JsonSpan.of(job.data()));
        Config current = config.get();
        String name = wanted.asJob() ? null : envelope.source();
        SourceConfig source = name == null ? null : current.sources().get(name);
        // A producer's data can name any source.
        if (source != null
                && source.routes().stream()
                        .anyMatch(route ->
                                route.queue().name().equals(wanted.queue().name()))) {
            Delivery webhook = envelope.addressedTo(wanted.to(), source, System.currentTimeMillis());
            if (webhook != null) {
                return signed(wanted, source, webhook, current.server());
            }
        }
        return Outgoing.ofPush(wanted.to().toString(), wanted.queue(), job, Outgoing.signersOf(wanted.secrets()));
    }

    private static Outgoing signed(Wanted wanted, SourceConfig source, Delivery webhook, ServerConfig server) {
        ServerConfig local =
                server.calledAs(wanted.to().getScheme() + "://" + wanted.to().getRawAuthority());
        Delivery request = webhook;
        if (!wanted.secrets().isEmpty()) {
            try {
                SourceConfig own = source.forTenant("", wanted.secrets(), (index, flaw) -> {
                    throw new IllegalArgumentException("It " + flaw);
                });
                request = Sample.signedAgain(own, local, request);
            } catch (IllegalArgumentException unusable) {
                throw BodyFields.invalid(
                        "secret", "cannot sign for the source " + source.name() + ". " + unusable.getMessage());
            }
        }
        Map<String, String> headers = new LinkedHashMap<>();
        request.headers().forEach(header -> headers.put(header.getKey(), header.getValue()));
        return new Outgoing(request.method(), request.url(local), headers, request.body());
    }

    private static ObjectNode describe(Outgoing request) {
        return Json.object()
                .put("method", request.method())
                .put("url", request.url())
                .put("bodyBase64", request.body())
                .set("headers", Json.MAPPER.valueToTree(request.headers()));
    }
}
