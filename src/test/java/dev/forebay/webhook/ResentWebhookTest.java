package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.JsonSpan;
import dev.forebay.body.Form;
import dev.forebay.config.ServerConfig;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.verify.Verification;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A webhook goes into a job, and from there to a receiver that has another secret and another URL. */
class ResentWebhookTest {
    private static final URI LOCAL = URI.create("http://localhost:3000/hooks/shop");
    private static final long LATER = Sources.NOW + Duration.ofDays(1).toMillis();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            github            | { "n" : 1.10, "é": "\\u00e9" }
            github            | payload=%7B%22a%22%3A1%7D
            gitlab            | {}
            stripe            | {"type":"invoice.paid"}
            slack             | command=%2Fdeploy&a=1&a=2+3
            twilio            | Body=%C3%A9
            twilio            | {"a":1}
            hubspot           | [{"eventId":1}]
            square            | {}
            meta              | {"entry":[{"changes":[{"field":"f"}]}]}
            standard-webhooks | {"type":"t"}
            paddle            | {}
            netlify           | {}
            microsoft-graph   | {"value":[{"changeType":"created"}]}
            mailgun           | {"event-data":{"id":"1"}}
            token             | <xml/>
            """)
    void theReceiverAcceptsItADayLater(String provider, String body) {
        for (boolean raw : List.of(false, true)) {
            String settings = "provider: " + provider + ", raw: " + raw + ", secrets: ";
            Source deployed = Sources.of(settings + "ZGVwbG95ZWQ=");
            Delivery sent = new Sample(deployed.config(), Sources.SERVER, Sources.delivery(body)).signed(null, null);
            Envelope envelope = new Envelope(JsonSpan.of(
                    Sources.jobs(settings + "ZGVwbG95ZWQ=", sent).get(0).data()));
            ServerConfig server = Sources.SERVER.calledAs("http://localhost:3000");
            Source local = new Source(Sources.of(settings + "bG9jYWw=").config(), server);

            Delivery unsigned = envelope.addressedTo(LOCAL, deployed.config(), LATER);

            assertThat(envelope.source()).isEqualTo("shop");
            assertThat(unsigned.body()).isEqualTo(sent.body());
            assertThat(local.verify(unsigned)).isNotEqualTo(Verification.VERIFIED);
            assertThat(local.verify(Sample.signedAgain(local.config(), server, unsigned)))
                    .isEqualTo(Verification.VERIFIED);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'headers':{'a b':'c'},'body':1}",
                "{'headers':{'a':'b\\r\\nc: d'},'body':1}",
                "{'method':'CONNECT','headers':{},'body':1}",
                "{'headers':{},'rawBodyBase64':'*'}"
            })
    void dataThatNoRequestCouldHaveMadeIsNoWebhook(String data) {
        Envelope envelope = new Envelope(JsonSpan.of(data.replace('\'', '"').getBytes(UTF_8)));

        assertThat(envelope.addressedTo(LOCAL, Sources.of("provider: none").config(), LATER))
                .isNull();
    }

    @Test
    void aBatchComesEventByEventThoughItsSourceKeepsItRaw() {
        String event = "{\"changeType\":\"%s\"}";
        String batch = "{\"value\":[%s]}";
        Delivery sent = Sources.delivery(batch.formatted(event.formatted("a") + "," + event.formatted("b")));

        assertThat(bodiesOf("provider: microsoft-graph, secrets: s, raw: true", sent))
                .containsExactly(batch.formatted(event.formatted("a")), batch.formatted(event.formatted("b")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"a\":\"b\"}", "{}", "{\"n\":1}", "a=b", "a=%C3%A9"})
    void jsonAndAFormUnderAFormsContentTypeStayWhatTheyWere(String body) {
        Delivery sent = Sources.delivery(body, "content-type: " + Form.MEDIA_TYPE, "content-length: " + body.length());

        assertThat(bodiesOf("provider: none", sent)).containsExactly(body);
    }

    @Test
    void aTextOfOverTwentyMillionCharactersStaysWhole() {
        String body = "x".repeat(20_000_001);

        assertThat(bodiesOf("provider: none", Sources.delivery(body)).get(0).length())
                .isEqualTo(body.length());
    }

    private static List<String> bodiesOf(String settings, Delivery sent) {
        return Sources.jobs(settings, sent).stream()
                .map(job -> new Envelope(JsonSpan.of(job.data()))
                        .addressedTo(LOCAL, Sources.of(settings).config(), LATER))
                .map(again -> new String(again.body(), UTF_8))
                .toList();
    }
}
