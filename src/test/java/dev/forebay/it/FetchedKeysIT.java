package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static dev.forebay.it.PresetSample.GOOGLE_KEYS;
import static dev.forebay.it.PresetSample.PAYPAL_CERTIFICATE;
import static dev.forebay.it.PresetSample.SNS_CERTIFICATE;
import static dev.forebay.it.PresetSample.named;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.KeyServer;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Sdks;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The senders that publish their keys. Each test has a gateway of its own, which has fetched nothing. */
class FetchedKeysIT extends IntegrationTest {
    private static final String SNS_HOST = "https://sns.us-west-2.amazonaws.com";
    private static final String CONFIRM =
            "/?Action=ConfirmSubscription&TopicArn=arn:aws:sns:us-west-2:123456789012:orders&Token=t0k%2Bn";
    private static final String OTHER_TOPIC = "arn:aws:sns:us-west-2:123456789012:orders-of-another";

    enum Publisher {
        SNS("amazon-sns", SNS_CERTIFICATE),
        PAYPAL("paypal", PAYPAL_CERTIFICATE),
        GOOGLE("google-pubsub", GOOGLE_KEYS);

        final String provider;
        final String target;

        Publisher(String provider, String target) {
            this.provider = provider;
            this.target = target;
        }

        PresetSample sample() {
            return named(provider);
        }
    }

    private KeyServer keys;
    private RunningGateway gateway;

    @BeforeEach
    void startGateway() {
        keys = KeyServer.create(stack);
        PresetSample.publishKeys(keys);
        GatewaySetup setup = stack.gateway();
        Stream.of(Publisher.values()).forEach(publisher -> publisher.sample().configure(setup, keys));
        gateway = setup.start();
    }

    @ParameterizedTest
    @EnumSource
    void oneFetchServesThoseWhoWaitForItAndThoseWhoComeLater(Publisher publisher) {
        List<Hook> hooks =
                Stream.generate(publisher.sample()::request).limit(24).toList();
        keys.hold();

        Traffic traffic = stack.send(8, hooks.size(), n -> hooks.get(n).sendTo(gateway));
        eventually(() -> assertThat(keys.requests()).isNotEmpty());
        throughout(Duration.ofMillis(200), () -> assertThat(traffic.replies()).isEmpty());
        keys.release();

        assertThat(traffic.finish()).extracting(Reply::status).containsOnly(200);
        assertThat(keys.requests()).containsExactly("GET " + publisher.target);
        assertJobs(hooks.size());
    }

    @Test
    void snsCertificateIsFetchedFromItsOwnHostsAlone() {
        assertOriginsRefused(
                Publisher.SNS,
                "http://sns.us-west-2.amazonaws.com",
                "https://keys.example",
                "https://sns.s3-us-west-2.amazonaws.com",
                "https://sns.s3-accelerate.amazonaws.com",
                "https://sns.us-west-2.s3.amazonaws.com",
                "https://notsns.us-west-2.amazonaws.com",
                "https://sns.us-west-2.amazonaws.com.keys.example",
                "https://sns.us-west-2.amazonaws.com@keys.example",
                "https://sns.us-west-2.amazonaws.com:443@keys.example",
                "https://keys.example\\@sns.us-west-2.amazonaws.com",
                "https://keys.example#@sns.us-west-2.amazonaws.com",
                "https://keys.example/sns.us-west-2.amazonaws.com",
                "https://sns.us-west-2.amazonaws.com:8443",
                keys.url(),
                "");
        assertOriginsAccepted(
                Publisher.SNS,
                "https://sns.ap-southeast-2.amazonaws.com",
                "https://sns.us-gov-west-1.amazonaws.com",
                "https://sns.cn-north-1.amazonaws.com.cn");
    }

    @Test
    void payPalCertificateIsFetchedFromItsOwnHostsAlone() {
        assertOriginsRefused(
                Publisher.PAYPAL,
                "http://api.paypal.com",
                "https://keys.example",
                "https://api-paypal.com",
                "https://api.paypal.com.keys.example",
                "https://api.paypal.com@keys.example",
                "https://keys.example\\@api.paypal.com",
                "https://keys.example?.paypal.com",
                "https://api.paypal.com:8443",
                keys.url(),
                "");
        assertOriginsAccepted(Publisher.PAYPAL, "https://api.paypal.com", "https://api.sandbox.paypal.com");
    }

    @ParameterizedTest
    @EnumSource
    void redirectIsNotFollowed(Publisher publisher) {
        keys.serve(
                "/moved", publisher == Publisher.GOOGLE ? Sdks.keySet(Sender.KEY) : Sdks.certificate(Sender.KEY, 30));
        keys.redirect(publisher.target, "/moved");

        assertThat(statusOf(publisher.sample().request())).isEqualTo(503);

        assertThat(keys.requests()).containsExactly("GET " + publisher.target);
        assertJobs(0);
    }

    @ParameterizedTest
    @EnumSource
    void serverThatIsDownMeansTryAgain(Publisher publisher) {
        Hook hook = publisher.sample().request();
        keys.close();

        assertThat(statusOf(hook)).isEqualTo(503);

        keys.start();
        assertRecovers(hook);
    }

    @ParameterizedTest
    @EnumSource
    void serverErrorMeansTryAgainAndIsRememberedBriefly(Publisher publisher) {
        Hook hook = publisher.sample().request();
        keys.serve(publisher.target, 500, "");

        assertFetchesOnceASecondAtMost(hook, 503);

        PresetSample.publishKeys(keys);
        assertRecovers(hook);
    }

    @Test
    void serverThatHangsBeforeItsReplyMeansTryAgain() {
        Hook hook = Publisher.SNS.sample().request();
        keys.hold();

        assertTimesOut(hook);

        keys.release();
        assertRecovers(hook);
    }

    @Test
    void serverThatHangsWithinItsReplyMeansTryAgain() {
        Hook hook = Publisher.GOOGLE.sample().request();
        keys.stallWithin(GOOGLE_KEYS);

        assertTimesOut(hook);

        PresetSample.publishKeys(keys);
        assertRecovers(hook);
    }

    @ParameterizedTest
    @EnumSource(names = {"SNS", "PAYPAL"})
    void certificateThatDoesNotExistIsRefused(Publisher publisher) {
        keys.serve(publisher.target, 404, "");

        assertRefused(publisher.sample().request());

        assertThat(keys.requests()).containsExactly("GET " + publisher.target);
    }

    @ParameterizedTest
    @EnumSource(names = {"SNS", "PAYPAL"})
    void expiredCertificateIsRefused(Publisher publisher) {
        keys.serve(publisher.target, Sdks.certificate(Sender.KEY, -1));

        assertRefused(publisher.sample().request());

        assertThat(keys.requests()).containsExactly("GET " + publisher.target);
    }

    @Test
    void genuineSignatureForAnotherCustomerIsRefused() {
        Hook otherTopic = Publisher.SNS.sample().request(Map.of("fields", Map.of("TopicArn", OTHER_TOPIC)));
        String ownTopic = Publisher.SNS.sample().request().headers().get("x-amz-sns-topic-arn");

        assertRefused(otherTopic);
        assertRefused(otherTopic.with("x-amz-sns-topic-arn", ownTopic));
        assertRefused(Publisher.PAYPAL.sample().forgery("webhookId", "0ANOTHER000000000"));
        assertRefused(withClaims(Map.of("aud", "https://hooks.example.com/hooks/another")));
        assertRefused(withClaims(Map.of("email", "push@another-project.iam.gserviceaccount.com")));
    }

    @Test
    void googlesTokenNeedsItsIssuerTimeAndAlgorithm() {
        PresetSample google = Publisher.GOOGLE.sample();
        long now = Instant.now().getEpochSecond();

        assertRefused(withClaims(Map.of("iss", "https://accounts.example")));
        assertRefused(withClaims(Map.of("email_verified", false)));
        assertRefused(withClaims(Map.of("iat", now - 4200, "exp", now - 600)));
        assertRefused(withClaims(Map.of("exp", "never")));
        assertRefused(google.forgery("token", Map.of("alg", "none")));
        assertRefused(google.forgery("token", Map.of("alg", "HS256")));

        assertThat(statusOf(google.request(Map.of("age", 3500)))).isEqualTo(200);
        assertThat(statusOf(google.request(Map.of("claims", Map.of("iss", "accounts.google.com")))))
                .isEqualTo(200);
    }

    @Test
    void unknownKeyIdFetchesTheSetAgainButNotForEachRequest() {
        PresetSample google = Publisher.GOOGLE.sample();
        Hook underNextKey = google.request(Map.of("key", "next", "token", Map.of("kid", "next")));
        assertThat(statusOf(google.request())).isEqualTo(200);

        assertFetchesOnceASecondAtMost(underNextKey, 401, 503);
        assertJobs(1);

        keys.serve(GOOGLE_KEYS, Sdks.keySet(Sender.KEY, "next"));
        eventually(() -> assertThat(statusOf(underNextKey)).isEqualTo(200));
        assertJobs(2);
    }

    @Test
    void knownKeyOutlivesAFailedFetch() {
        PresetSample google = Publisher.GOOGLE.sample();
        Hook underUnknownKey = google.forgery("token", Map.of("kid", "unknown"));
        assertThat(statusOf(google.request())).isEqualTo(200);
        keys.serve(GOOGLE_KEYS, 500, "");

        eventually(() -> {
            assertThat(statusOf(underUnknownKey)).isIn(401, 503);
            assertThat(keys.requests()).hasSizeGreaterThan(1);
        });

        assertThat(statusOf(google.request())).isEqualTo(200);
    }

    @Test
    void subscriptionIsConfirmedOnceVerifiedAndMakesNoJob() {
        keys.serve(CONFIRM, "<ConfirmSubscriptionResponse/>");
        Hook genuine = confirmation(Map.of(), Sender.KEY);

        assertRefused(confirmation(Map.of(), Sender.FOREIGN_KEY));
        assertRefused(confirmation(Map.of("TopicArn", OTHER_TOPIC), Sender.KEY));
        assertRefused(genuine.withBody(genuine.body().replace("t0k%2Bn", "another")));
        assertThat(statusOf(genuine)).isEqualTo(200);

        eventually(() -> assertThat(keys.requests()).containsExactly("GET " + SNS_CERTIFICATE, "GET " + CONFIRM));
        assertJobs(0);
    }

    @Test
    void subscribeUrlOnAnotherHostIsLeftToAWorker() {
        Hook foreign = confirmation(Map.of("SubscribeURL", "https://keys.example" + CONFIRM), Sender.KEY);

        assertThat(statusOf(foreign)).isEqualTo(200);

        assertJobs(1);
        assertThat(keys.requests()).containsExactly("GET " + SNS_CERTIFICATE);
    }

    @Test
    void confirmationThatFailsMeansTryAgain() {
        Hook genuine = confirmation(Map.of(), Sender.KEY);
        keys.serve(CONFIRM, 500, "");

        assertThat(statusOf(genuine)).isEqualTo(503);

        keys.serve(CONFIRM, "<ConfirmSubscriptionResponse/>");
        eventually(() -> assertThat(statusOf(genuine)).isEqualTo(200));
        assertJobs(0);
    }

    private static Hook confirmation(Map<String, String> changes, String key) {
        Map<String, String> fields = new HashMap<>(
                Map.of("Type", "SubscriptionConfirmation", "Token", "t0k+n", "SubscribeURL", SNS_HOST + CONFIRM));
        fields.putAll(changes);
        return Publisher.SNS.sample().request(Map.of("fields", fields, "key", key));
    }

    private static Hook withClaims(Map<String, ?> claims) {
        return Publisher.GOOGLE.sample().forgery("claims", claims);
    }

    private int statusOf(Hook hook) {
        return hook.sendTo(gateway).status();
    }

    private void assertOriginsRefused(Publisher publisher, String... origins) {
        assertThat(origins)
                .allSatisfy(origin ->
                        assertRefused(publisher.sample().forgery("certificateUrl", origin + publisher.target)));
        assertThat(keys.requests()).isEmpty();
    }

    private void assertOriginsAccepted(Publisher publisher, String... origins) {
        assertThat(origins).allSatisfy(origin -> {
            Hook hook = publisher.sample().request(Map.of("certificateUrl", origin + publisher.target));
            assertThat(statusOf(hook)).isEqualTo(200);
        });
    }

    private void assertFetchesOnceASecondAtMost(Hook hook, Integer... statuses) {
        int before = keys.requests().size();
        long start = System.nanoTime();

        for (int i = 0; i < 20; i++) {
            assertThat(statusOf(hook)).isIn(List.of(statuses));
        }

        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        assertThat(keys.requests().size() - before).isLessThanOrEqualTo((int) seconds + 1);
    }

    /** The deadline is three seconds, and SNS waits for fifteen. */
    private void assertTimesOut(Hook hook) {
        Reply reply = hook.sendTo(gateway);

        assertThat(reply.status()).isEqualTo(503);
        assertThat(reply.took()).isBetween(Duration.ofMillis(2500), Duration.ofSeconds(15));
    }

    private void assertRecovers(Hook hook) {
        assertJobs(0);
        eventually(() -> assertThat(statusOf(hook)).isEqualTo(200));
        assertJobs(1);
    }

    private void assertRefused(Hook hook) {
        assertThat(statusOf(hook)).isEqualTo(401);
        assertJobs(0);
    }

    /** A busy machine may send a job through the outbox. */
    private void assertJobs(int count) {
        eventually(() -> assertThat(postgres.outbox("pending")).isEmpty());
        assertThat(redis.entries("events")).hasSize(count);
    }
}
