package dev.forebay.it;

import static dev.forebay.it.PresetSample.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.Main;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.KeyServer;
import dev.forebay.fixture.Reply;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each preset against its samples in src/test/senders/samples. */
class PresetIT extends SharedGatewayTest {
    private static final Map<String, ?> FOREIGN_KEY = Map.of("key", Sender.FOREIGN_KEY);

    @Override
    void configure(GatewaySetup setup) {
        KeyServer keys = KeyServer.create(stack);
        PresetSample.publishKeys(keys);
        all().forEach(sample -> sample.configure(setup, keys));
    }

    static Stream<PresetSample> all() {
        return PresetSample.ALL.stream();
    }

    static Stream<PresetSample> withIds() {
        return all().filter(sample -> !sample.idKind().equals("none"));
    }

    static Stream<PresetSample> withTolerance() {
        return all().filter(sample -> sample.toleranceSeconds() > 0);
    }

    static Stream<PresetSample> withBatches() {
        return all().filter(sample -> sample.facts().path("batches").asBoolean());
    }

    static Stream<Arguments> signedTexts() {
        return all().flatMap(sample ->
                sample.facts().path("signed").valueStream().map(text -> arguments(sample, text.asText())));
    }

    @Test
    void everyProviderHasASample() {
        StringWriter out = new StringWriter();
        Set<String> sampled = new HashSet<>();
        all().forEach(sample -> sampled.add(sample.provider()));
        Arrays.stream(Sender.values()).forEach(sender -> sampled.add(sender.provider));

        Main.commandLine().setOut(new PrintWriter(out, true)).execute("providers");

        assertThat(out.toString().lines().skip(1).map(line -> line.split(" ", 2)[0]))
                .contains("github", "zoom")
                .isSubsetOf(sampled);
    }

    @ParameterizedTest
    @MethodSource("all")
    void eventGetsItsSendersReplyAndAJobWithItsTypeAndId(PresetSample sample) {
        String id = Samples.newId();

        assertSuccess(sample, sample.request(List.of(id), Map.of()));

        assertThat(each("type")).containsExactly(sample.type());
        switch (sample.idKind()) {
            case "own" -> assertThat(each("id")).containsExactly(id);
            case "none" -> assertThat(each("id")).containsExactly("");
            default -> assertThat(each("id")).doesNotContain("");
        }
    }

    @ParameterizedTest
    @MethodSource("withIds")
    void retryGetsTheSameReplyAndMakesNoSecondJob(PresetSample sample) {
        List<String> id = List.of(Samples.newId());

        assertSuccess(sample, sample.request(id, Map.of("age", 5)));
        assertSuccess(sample, sample.request(id, Map.of("attempt", 2)));

        assertThat(envelopes()).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("all")
    void distinctEventsThatShareWhatLooksLikeAnIdAreNoRepeats(PresetSample sample) {
        List<String> id = List.of(Samples.newId());
        JsonNode twins = sample.facts().path("twins");

        assertSuccess(sample, sample.request());
        assertSuccess(sample, sample.request(id, Map.of()));
        for (JsonNode twin : twins) {
            Map<String, JsonNode> options = new HashMap<>();
            twin.forEachEntry(options::put);
            assertSuccess(sample, sample.request(id, options));
        }

        assertThat(envelopes()).hasSize(2 + twins.size());
    }

    @ParameterizedTest
    @MethodSource("all")
    void wrongKeyIsRefused(PresetSample sample) {
        assertRefused(sample.request(FOREIGN_KEY));
    }

    @ParameterizedTest
    @MethodSource("all")
    void bareEventIsRefused(PresetSample sample) {
        String withoutProof = sample.request().body().replaceAll("[Ss]ignature", "other");

        assertRefused(Hook.json("/hooks/" + sample.name(), withoutProof));
    }

    @ParameterizedTest
    @MethodSource("signedTexts")
    void changeToASignedPartIsRefused(PresetSample sample, String text) {
        Hook genuine = sample.request();
        String other = text.substring(0, text.length() - 1) + "7";
        Map<String, String> headers = new HashMap<>(genuine.headers());
        headers.replaceAll((name, value) -> value.replace(text, other));

        assertRefused(new Hook(
                genuine.path().replace(text, other), headers, genuine.body().replace(text, other)));
    }

    @ParameterizedTest
    @MethodSource("withTolerance")
    void proofIsGoodOnlyWithinItsTolerance(PresetSample sample) {
        assertRefused(sample.request(Map.of("age", sample.toleranceSeconds() + 5)));
        assertSuccess(sample, sample.request(Map.of("age", sample.toleranceSeconds() - 45)));
    }

    @ParameterizedTest
    @MethodSource("withBatches")
    void batchMakesAJobForEachEventThatIsNew(PresetSample sample) {
        List<String> ids = Stream.generate(Samples::newId).limit(3).toList();

        assertSuccess(sample, sample.request(ids.subList(0, 2), Map.of("age", 5)));
        assertSuccess(sample, sample.request(ids.subList(1, 3), Map.of("attempt", 2)));

        assertThat(each("type")).hasSize(3).containsOnly(sample.type());
        assertThat(each("id")).doesNotHaveDuplicates();
        if (sample.idKind().equals("own")) {
            assertThat(each("id")).containsExactlyInAnyOrderElementsOf(ids);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hubspot", "square", "trello"})
    void signedUrlIncludesItsQuery(String name) {
        Hook genuine = named(name).request(Map.of("query", "?shop=1"));

        assertRefused(genuine.at(genuine.path().replace("shop=1", "shop=2")));
        assertSuccess(named(name), genuine);
    }

    /** HubSpot's SDK signs the URL as it is, and its descriptions decode some escapes first. */
    @ParameterizedTest
    @ValueSource(strings = {"?to=a%40b", "?to=a@b"})
    void hubSpotMaySignItsUrlWithOrWithoutEscapes(String signed) {
        Hook hook = named("hubspot").request(Map.of("query", signed));

        assertSuccess(named("hubspot"), hook.at("/hooks/hubspot?to=a%40b"));
    }

    @ParameterizedTest
    @CsvSource({
        "twitch, twitch-eventsub-message-id",
        "twitch, twitch-eventsub-message-timestamp",
        "zendesk, x-zendesk-webhook-signature-timestamp",
        "hubspot, x-hubspot-request-timestamp",
        "mercado-pago, x-request-id",
        "paypal, paypal-transmission-time",
        "clerk, svix-id",
        "openai, webhook-timestamp"
    })
    void signedHeaderOfAnotherRequestIsRefused(String name, String header) {
        Hook other = named(name).request(Map.of("age", 30));

        assertRefused(named(name).request().with(header, other.headers().get(header)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"postmark", "azure-event-grid", "azure-event-grid-bearer", "google-pubsub"})
    void credentialIsNotStored(String name) {
        Hook hook = named(name).request();
        String credential = hook.headers().getOrDefault("authorization", hook.path());

        hook.sendTo(gateway);

        assertThat(envelopes())
                .singleElement()
                .asString()
                .doesNotContain(credential.split("[ =]", 2)[1]);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void oneForgedItemRefusesAnAdyenBatch(int forged) {
        List<String> ids = List.of(Samples.newId(), Samples.newId());
        Hook batch = named("adyen").request(ids, Map.of());

        assertRefused(batch.withBody(batch.body().replace(ids.get(forged), Samples.newId())));
    }

    @Test
    void adyenBatchWithNoItemsProvesNothing() {
        assertRefused(named("adyen").request(List.of(), Map.of()));
    }

    @Test
    void netlifyTokenNeedsItsIssuerDigestAndAlgorithm() {
        PresetSample netlify = named("netlify");

        assertRefused(netlify.forgery("claims", Map.of("iss", "another")));
        assertRefused(netlify.forgery("claims", Map.of("sha256", "")));
        assertRefused(netlify.forgery("token", Map.of("alg", "none")));
    }

    @Test
    void quickBooksOlderFormatIsKept() {
        String body = "{\"eventNotifications\":[{\"realmId\":\"1\",\"dataChangeEvent\":{\"entities\":[%s]}}]}"
                .formatted("{\"name\":\"Invoice\",\"id\":\"130\",\"operation\":\"Update\"}");

        assertSuccess(named("quickbooks"), named("quickbooks").request(Map.of("body", body)));

        assertThat(each("type")).containsExactly("Invoice.Update");
    }

    @Test
    void twitchGetsItsChallengeIfItIsSigned() {
        Map<String, Object> options = new HashMap<>(Map.of(
                "body",
                "{\"challenge\":\"abc123\",\"subscription\":{\"type\":\"channel.update\"}}",
                "headers",
                Map.of("twitch-eventsub-message-type", "webhook_callback_verification")));

        assertPlainText(named("twitch").request(options).sendTo(gateway), "abc123");
        options.putAll(FOREIGN_KEY);
        assertRefused(named("twitch").request(options));
    }

    @Test
    void twitchRevocationIsAJob() {
        Hook revocation = named("twitch").request().with("twitch-eventsub-message-type", "revocation");

        assertSuccess(named("twitch"), revocation);

        assertThat(each("type")).containsExactly("revocation");
    }

    @Test
    void dropboxGetsItsChallengeAsTextThatNoBrowserRuns() {
        Reply reply = gateway.http().get("/hooks/dropbox?challenge=%3Cb%3Eabc");

        assertPlainText(reply, "<b>abc");
        assertThat(reply.header("X-Content-Type-Options")).isEqualTo("nosniff");
    }

    @ParameterizedTest
    @ValueSource(strings = {"messenger", "instagram"})
    void metaGetsItsChallengeForTheRightTokenAlone(String name) {
        String path = "/hooks/" + name + "?hub.mode=subscribe&hub.challenge=4711&hub.verify_token=";

        assertPlainText(gateway.http().get(path + Sender.VERIFY_TOKEN), "4711");
        assertThat(gateway.http().get(path + "a-guess").status()).isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(strings = {"trello", "intercom"})
    void headIsAnswered(String name) {
        assertHandshake(gateway.http().send("HEAD", "/hooks/" + name, new byte[0]));
    }

    @Test
    void wooCommercePingAloneNeedsNoSignature() {
        assertHandshake(Hook.form("/hooks/woocommerce", "webhook_id=7").sendTo(gateway));
        assertRefused(Hook.form("/hooks/woocommerce", "order_id=7"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"xero", "line"})
    void probeWithNoEventsIsVerifiedAndMakesNoJob(String name) {
        assertHandshake(named(name).request(List.of(), Map.of()).sendTo(gateway));
        assertRefused(named(name).request(List.of(), FOREIGN_KEY));
    }

    @ParameterizedTest
    @CsvSource({"current, 200", "foreign, 401"})
    void xeroProbeGetsNoBodyAndNoCookie(String key, int status) {
        Reply reply = named("xero").request(List.of(), Map.of("key", key)).sendTo(gateway);

        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.body()).isEmpty();
        assertThat(reply.header("Set-Cookie")).isEmpty();
    }

    @Test
    void notionsTokenIsAcknowledgedAndNeverAdopted() {
        String token = "secret_offered";
        String body = Jsons.write(Map.of("verification_token", token));
        PresetSample notion = named("notion");

        assertHandshake(Hook.json("/hooks/notion", body).sendTo(gateway));
        assertHandshake(notion.request(Map.of("body", body, "secret", token)).sendTo(gateway));
        assertRefused(notion.request(Map.of("secret", token)));
    }

    @Test
    void eventGridGetsItsValidationCodeIfItHasTheToken() {
        Map<String, ?> event = Map.of(
                "id",
                Samples.newId(),
                "eventType",
                "Microsoft.EventGrid.SubscriptionValidationEvent",
                "data",
                Map.of("validationCode", "code-1"));
        Hook validation = named("azure-event-grid")
                .request(Map.of("body", Jsons.write(List.of(event))))
                .with("aeg-event-type", "SubscriptionValidation");

        Reply reply = validation.sendTo(gateway);

        assertHandshake(reply);
        assertThat(reply.json()).isEqualTo(Jsons.parse("{\"validationResponse\":\"code-1\"}"));
        assertRefused(validation.at(validation.path() + "0"));
    }

    private List<String> each(String field) {
        return envelopes().stream()
                .map(envelope -> envelope.path(field).asText())
                .toList();
    }

    private void assertSuccess(PresetSample sample, Hook hook) {
        Reply reply = hook.sendTo(gateway);

        assertThat(reply.status()).as("%s gets %s", sample, reply.body()).isEqualTo(200);
        assertThat(reply.body()).matches(sample.facts().path("reply").asText());
        if (reply.body().startsWith("{")) {
            assertThat(reply.header("Content-Type")).startsWith("application/json");
        }
    }

    private void assertHandshake(Reply reply) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        assertNothingStored();
    }

    private void assertPlainText(Reply reply, String text) {
        assertHandshake(reply);
        assertThat(reply.header("Content-Type")).startsWith("text/plain");
        assertThat(reply.body()).isEqualTo(text);
    }
}
