package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which requests each preset takes, and which it refuses. */
class SenderAuthIT extends SharedGatewayTest {
    @Override
    void configure(GatewaySetup setup) {
        Sender.configureAll(setup);
        for (Sender sender : List.of(Sender.PADDLE, Sender.SENDGRID, Sender.DISCORD_EVENT, Sender.ZOOM)) {
            String name = "timed-" + sender.provider;
            setup.with(sender.source(name)).with("sources: { " + name + ": { tolerance: 2h } }");
        }
        setup.with(Sender.STANDARD_WEBHOOKS.source("signing")).with("sources: { signing: { provider: gitlab } }");
    }

    static Stream<Sender> signersOfBodies() {
        return Arrays.stream(Sender.values()).filter(sender -> sender.proof != Sender.Proof.TOKEN);
    }

    static Stream<Sender> signersOfTimes() {
        return Arrays.stream(Sender.values()).filter(sender -> sender.proof == Sender.Proof.BODY_AND_RECENT_TIME);
    }

    @ParameterizedTest
    @EnumSource
    void eitherLiveSecretIsAccepted(Sender sender) {
        for (String key : List.of(Sender.KEY, Sender.RETIRING_KEY)) {
            Reply reply = sender.signed(sender.sample(), key, Duration.ZERO).sendTo(gateway);
            assertThat(reply.status()).as(reply.body()).isEqualTo(sender.success);
        }

        assertThat(envelopes()).hasSize(2);
    }

    /** Graph's proof is in the body, which is stored as it came. */
    @ParameterizedTest
    @EnumSource(names = {"GITLAB", "TELEGRAM", "CLOUDEVENTS_BINARY", "TOKEN", "BASIC"})
    void credentialInAHeaderIsNotStored(Sender sender) {
        Hook sample = sender.sample();
        Hook genuine = sender.signed(sample);
        List<String> credentials = new ArrayList<>(genuine.headers().values());
        credentials.removeAll(sample.headers().values());

        genuine.sendTo(gateway);

        assertThat(envelopes()).singleElement().asString().doesNotContain(credentials);
    }

    @ParameterizedTest
    @EnumSource
    void wrongSecretIsRefused(Sender sender) {
        assertRefused(sender.signed(sender.sample(), Sender.FOREIGN_KEY, Duration.ZERO));
    }

    @ParameterizedTest
    @EnumSource
    void requestWithoutProofIsRefused(Sender sender) {
        Hook sample = sender.sample();

        assertRefused(sample.withBody(sample.body().replace("clientState", "other")));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "MICROSOFT_GRAPH")
    void garbledProofIsRefusedAndNeverAnError(Sender sender) {
        Hook sample = sender.sample();
        Hook genuine = sender.signed(sample);

        genuine.headers().forEach((name, value) -> {
            if (!sample.headers().containsKey(name)) {
                Stream.of("", "=,;= ,", "9".repeat(40), value.substring(0, value.length() / 2))
                        .forEach(garbled -> assertRefused(genuine.with(name, garbled)));
            }
        });
        assertThat(genuine.headers()).hasSizeGreaterThan(sample.headers().size());
    }

    @ParameterizedTest
    @MethodSource("signersOfBodies")
    void tamperedBodyIsRefused(Sender sender) {
        Hook genuine = sender.signed(sender.sample());

        assertRefused(genuine.withBody(genuine.body().replace("hello", "jello")));
    }

    @ParameterizedTest
    @MethodSource("signersOfTimes")
    void staleSignatureIsRefused(Sender sender) {
        assertRefused(sender.signed(sender.sample(), Sender.KEY, Duration.ofMinutes(6)));
    }

    @ParameterizedTest
    @EnumSource(names = {"STRIPE", "SLACK", "STANDARD_WEBHOOKS"})
    void signatureWithinFiveMinutesIsAccepted(Sender sender) {
        Reply reply = sender.signed(sender.sample(), Sender.KEY, Duration.ofMinutes(4))
                .sendTo(gateway);

        assertThat(reply.status()).isEqualTo(200);
    }

    /** Paddle's own is five seconds. The others sign a time, but set no limit on it. */
    @ParameterizedTest
    @EnumSource(names = {"PADDLE", "SENDGRID", "DISCORD_EVENT", "ZOOM"})
    void toleranceCanBeSet(Sender sender) {
        Hook sample = sender.sample().at("/hooks/timed-" + sender.provider);

        assertRefused(sender.signed(sample, Sender.KEY, Duration.ofHours(3)));
        Reply reply = sender.signed(sample, Sender.KEY, Duration.ofHours(1)).sendTo(gateway);
        assertThat(reply.status()).isEqualTo(sender.success);
    }

    @Test
    void gitLabsSigningTokenWorksAsStandardWebhooksDo() {
        Sender signer = Sender.STANDARD_WEBHOOKS;
        Hook sample = Sender.GITLAB.sample().at("/hooks/signing").with("webhook-id", Samples.newId());

        assertRefused(signer.signed(sample).withBody("{}"));
        assertRefused(signer.signed(sample, Sender.KEY, Duration.ofMinutes(6)));
        signer.signed(sample).sendTo(gateway);
        assertThat(jobNames()).containsExactly(Sender.GITLAB.type);
    }

    @Test
    void standardWebhookFromTheFutureOrUnderAnotherIdIsRefused() {
        Sender sender = Sender.STANDARD_WEBHOOKS;

        assertRefused(sender.signed(sender.sample(), Sender.KEY, Duration.ofMinutes(-6)));
        assertRefused(sender.signed(sender.sample()).with("webhook-id", Samples.newId()));
    }

    /** While a sender rotates, it signs with each of its secrets. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "STRIPE|stripe-signature|,v1=|,v0=00,v1=00ff,v1=",
                "PADDLE|paddle-signature|;h1=|;h1=00ff;h1=",
                "STANDARD_WEBHOOKS|webhook-signature|v1,|v1a,AAAA v1,AAAA v1,"
            })
    void oneGoodSignatureAmongSeveralIsEnough(Sender sender, String header, String marker, String others) {
        Hook genuine = sender.signed(sender.sample());
        String several = genuine.headers().get(header).replace(marker, others);

        assertThat(several).contains(others);
        assertThat(genuine.with(header, several).sendTo(gateway).status()).isEqualTo(200);
    }

    @Test
    void oneForeignNotificationInAGraphBatchNeverBecomesAJob() {
        String forged = Samples.graphNotification("forged", "deleted").replace(Samples.CLIENT_STATE, "a-guess");
        Sender graph = Sender.MICROSOFT_GRAPH;

        assertRefused(graph.signed(Samples.json(
                graph.path(), "{'value':[%s,%s]}", Samples.graphNotification("genuine", "created"), forged)));
        assertRefused(Samples.json(graph.path(), "{'value':[]}"));
    }

    @Test
    void cloudEventsTokenMayBeInTheQueryAndIsNotStored() {
        Sender sender = Sender.CLOUDEVENTS_STRUCTURED;
        String withToken = sender.path() + "?access_token=";

        assertRefused(sender.sample().at(withToken + sender.secret(Sender.FOREIGN_KEY)));
        sender.sample().at(withToken + sender.secret(Sender.KEY)).sendTo(gateway);
        assertThat(envelopes()).singleElement().asString().doesNotContain(sender.secret(Sender.KEY));
    }

    @ParameterizedTest
    @EnumSource
    void trailingSlashIsAcceptedAndNeverRedirected(Sender sender) {
        Reply reply = sender.signed(sender.sample().at(sender.path() + "/")).sendTo(gateway);

        assertThat(reply.status()).isEqualTo(sender.success);
        assertThat(envelopes()).hasSize(1);
    }
}
