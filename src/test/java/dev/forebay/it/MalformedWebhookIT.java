package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Mutator;
import dev.forebay.fixture.Sdks;
import dev.forebay.webhook.Sample;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.MultiMap;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damaged requests from every kind of sender. Each event goes through Postgres, and on into Redis. */
class MalformedWebhookIT extends SharedGatewayTest {
    /** Fixed, so that a seed means the same inputs on any day. */
    private static final Instant TIME = Instant.parse("2026-01-02T03:04:05Z");

    private static final List<String> CONTENT_TYPES = List.of(
            "application/json; charset=utf-8",
            "application/x-www-form-urlencoded",
            "application/cloudevents+json",
            "application/cloudevents-batch+json",
            "multipart/form-data; boundary=1");

    private int logged;

    @Override
    void configure(GatewaySetup setup) {
        Sender.configureAll(setup);
        setup.with("{ redis: { timeout: 5s }, postgres: { timeout: 10s }, queues: { events: { outbox: always } } }");
    }

    @AfterEach
    void everyEventReachedRedisAsJson() {
        eventually(() -> assertThat(stack.postgres().outbox("pending")).isEmpty());
        assertThat(stack.postgres().outbox("parked")).isEmpty();
        assertThat(stack.redis().entries("events"))
                .allMatch(entry -> Json.isValue(entry.get("data").getBytes(UTF_8)));
        String news = gateway.log().substring(logged);
        logged += news.length();
        assertThat(news.lines()).noneMatch(line -> line.startsWith("ERROR"));
    }

    @ParameterizedTest
    @EnumSource
    void aProvenRequestIsTakenWhateverItHoldsAndNoOtherFails(Sender sender) throws IOException {
        UnaryOperator<RawRequest> signer = signerOf(sender);
        List<Hook> samples = samplesOf(sender);
        RawRequest sound = signer.apply(raw(samples.get(0)));
        assertThat(sound.sendTo(gateway.http())).isEqualTo(sender.success);

        Mutator.check(
                sender.name(),
                8 * samples.size(),
                mutator -> signer.apply(damaged(mutator.oneOf(samples), mutator)),
                request -> {
                    int status = request.sendTo(gateway.http());
                    // Graph's proof is in the body, and a control character makes a head invalid.
                    if (sender != Sender.MICROSOFT_GRAPH && hasValidHead(request)) {
                        assertThat(status).isBetween(200, 299);
                    }
                });
        Mutator.check(sender.name(), 8, sound::withDamagedHeader, request -> request.sendTo(gateway.http()));
    }

    @Test
    void handshakesWithoutAProof() throws IOException {
        String meta = "/hooks/meta?hub.mode=subscribe&hub.challenge=1&hub.verify_token=" + Sender.VERIFY_TOKEN;
        Map<String, String> form = Map.of("content-type", CONTENT_TYPES.get(1));
        byte[] none = {};
        for (RawRequest sound : List.of(
                new RawRequest("GET", meta, form, none),
                new RawRequest("POST", "/hooks/microsoft-graph?validationToken=a%20b", form, none),
                new RawRequest("POST", "/hooks/slack", form, "ssl_check=1&token=t".getBytes(UTF_8)),
                new RawRequest("OPTIONS", "/hooks/cloudevents", Map.of("webhook-request-origin", "example.com"), none),
                new RawRequest("POST", "/hooks/standard-webhooks", Map.of("webhook-challenge", "c1"), none))) {
            assertThat(sound.sendTo(gateway.http())).isEqualTo(200);
            Mutator.check(
                    sound.target(),
                    20,
                    mutator -> mutator.oneOf(List.of(
                            sound.withDamagedHeader(mutator),
                            sound.at(mutator.text(sound.target())),
                            sound.withBody(mutator.bytes(new String(sound.body(), UTF_8))))),
                    request -> request.sendTo(gateway.http()));
        }
    }

    /** An event, and then the sender's batches and signed handshakes. */
    private static List<Hook> samplesOf(Sender sender) {
        Hook event = Samples.of(sender, "1", TIME);
        List<Hook> samples = new ArrayList<>(List.of(event));
        samples.addAll(
                switch (sender) {
                    case META ->
                        List.of(
                                Samples.whatsApp(
                                        "\"contacts\":[{\"wa_id\":\"15555550100\"}],\"messages\":[%s,%s]"
                                                .formatted(
                                                        Samples.whatsAppMessage("2", TIME),
                                                        Samples.whatsAppMessage("3", TIME)),
                                        "\"statuses\":[" + Samples.whatsAppStatus("2", "read", TIME) + "]"),
                                body(
                                        event,
                                        "{'object':'page','entry':[{'id':'1','time':1,'messaging':[{'message':{'mid':'m'}}]}]}"));
                    case SENDGRID ->
                        List.of(event.withBody("[%s,%s]"
                                .formatted(
                                        Samples.sendGridEvent("2", "open", TIME),
                                        Samples.sendGridEvent("3", "click", TIME))));
                    case MICROSOFT_GRAPH ->
                        List.of(event.withBody("{\"value\":[%s,%s]}"
                                .formatted(
                                        Samples.graphNotification("2", "created"),
                                        Samples.graphNotification("3", "deleted"))));
                    case CLOUDEVENTS_STRUCTURED ->
                        List.of(event.with("content-type", CONTENT_TYPES.get(3))
                                .withBody("[" + event.body() + "," + event.body() + "]"));
                    case SLACK -> List.of(body(event, "{'type':'url_verification','challenge':'c'}"));
                    case SLACK_COMMAND -> List.of(event.withBody("payload=%7B%22type%22%3A%22block_actions%22%7D"));
                    case ZOOM ->
                        List.of(body(event, "{'event':'endpoint.url_validation','payload':{'plainToken':'t'}}"));
                    case DISCORD_COMMAND -> List.of(body(event, "{'type':1,'id':'2'}"));
                    default -> List.<Hook>of();
                });
        return samples.stream()
                .map(hook -> hook.withBody(hook.body().replace(Samples.CLIENT_STATE, sender.secret(Sender.KEY))))
                .toList();
    }

    private static Hook body(Hook hook, String json) {
        return hook.withBody(json.replace('\'', '"'));
    }

    private static RawRequest damaged(Hook hook, Mutator mutator) {
        Hook labelled = mutator.oneIn(5) ? hook.with("content-type", mutator.oneOf(CONTENT_TYPES)) : hook;
        RawRequest request = raw(mutator.oneIn(10) ? labelled.with("content-encoding", "gzip") : labelled);
        if (mutator.oneIn(4)) {
            return request.withDamagedHeader(mutator);
        }
        boolean isJson = Json.isValue(request.body());
        return request.withBody(isJson ? mutator.json(hook.body()) : mutator.bytes(hook.body()))
                .at(hook.path() + (mutator.oneIn(4) ? "?" + mutator.text("a=1&b=%C3%A9") : ""));
    }

    private static boolean hasValidHead(RawRequest request) {
        return request.target().matches("[!-~&&[^#]]*")
                && request.headers().values().stream().allMatch(value -> value.matches("[!-~]([ -~]*[!-~])?"));
    }

    private static RawRequest raw(Hook hook) {
        return new RawRequest("POST", hook.path(), hook.headers(), hook.body().getBytes(UTF_8));
    }

    /** The senders' SDKs sign only text, and this signs any bytes. */
    private static UnaryOperator<RawRequest> signerOf(Sender sender) {
        if (sender == Sender.MICROSOFT_GRAPH) {
            return UnaryOperator.identity();
        }
        Config config = Configs.of("server: { publicUrl: '%s' }\nqueues: { events: {} }\n%s"
                .formatted(Sender.PUBLIC_URL, sender.source()));
        String key = List.of("sendgrid", "discord").contains(sender.provider)
                ? Sdks.privateKey(sender.provider, Sender.KEY)
                : null;
        return request -> {
            String[] target = request.target().split("\\?", 2);
            MultiMap given = MultiMap.caseInsensitiveMultiMap();
            request.headers()
                    .forEach((name, value) ->
                            given.add(name, value.replaceAll("\\p{Cntrl}", "").strip()));
            Delivery signed = new Sample(
                            config.sources().get(sender.provider),
                            config.server(),
                            new Delivery(
                                    "POST",
                                    target[0],
                                    target.length == 2 ? target[1] : null,
                                    given,
                                    request.body(),
                                    request.body(),
                                    System.currentTimeMillis()))
                    .signed(null, key);
            Map<String, String> headers = new TreeMap<>();
            signed.headers().forEach(header -> headers.put(header.getKey(), header.getValue()));
            return new RawRequest(
                    "POST",
                    signed.path() + (signed.query() == null ? "" : "?" + signed.query()),
                    headers,
                    signed.body());
        };
    }
}
