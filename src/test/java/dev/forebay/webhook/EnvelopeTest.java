package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.ServerConfig;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.verify.Verification;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A webhook goes into a job, and from there to a receiver that has another secret and another URL. */
class EnvelopeTest {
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

            Delivery unsigned = envelope.addressedTo(LOCAL, raw, LATER);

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

        assertThat(envelope.addressedTo(LOCAL, false, LATER)).isNull();
    }
}
