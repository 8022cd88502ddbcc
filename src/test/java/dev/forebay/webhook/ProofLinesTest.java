package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.delivery;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.body.Form;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.verify.Verification;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A right proof passes, whatever stands beside it. In each header, {@code #} is the right signature and {@code !} a wrong one. */
class ProofLinesTest {
    private static final String TIME = Long.toString(Sources.NOW / 1000);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            standard-webhooks | webhook-signature   | v1,! / v1,#
            standard-webhooks | webhook-signature   | v1,# / v1,!
            standard-webhooks | webhook-signature   | ' / v1,#'
            standard-webhooks | webhook-signature   | v1,!, v1,#
            standard-webhooks | webhook-signature   | v1,#, v1a,!
            standard-webhooks | webhook-signature   | v1,!,v1,#
            standard-webhooks | webhook-signature   | v1,! v1,! v1,! v1,! v1,! v1,! v1,! v1,! v1,! v1,#
            stripe            | stripe-signature    | t=1,v1=! / t=NOW,v1=#
            stripe            | stripe-signature    | t=NOW / v1=#
            github            | x-hub-signature-256 | sha256=! / sha256=#
            github            | x-hub-signature-256 | sha256=!, SHA256=#
            shopify           | shopify-hmac-sha256 | !, #
            paddle            | paddle-signature    | ts=1;h1=!, ts=NOW;h1=#
            token             | authorization       | Bearer ! / Bearer #
            token             | authorization       | Basic !, Bearer #
            twilio            | x-twilio-signature  | ! / #
            """)
    void anyLineMayBeRight(String provider, String header, String lines) {
        Source source = Sources.of("provider: " + provider + ", secrets: c2Vj");
        String right = proofBy(source, header);
        String wrong = proofBy(Sources.of("provider: " + provider + ", secrets: bm9w"), header);

        assertThat(source.verify(request(
                        header, lines.replace("NOW", TIME).replace("!", wrong).replace("#", right))))
                .isEqualTo(Verification.VERIFIED);
        assertThat(source.verify(request(
                        header, lines.replace("NOW", TIME).replace("!", wrong).replace("#", wrong))))
                .isEqualTo(Verification.MISMATCH);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            token, secrets: "a+b/c="  | Accept: */*                | access_token=a+b/c=
            token, secrets: "a,b"     | Authorization: Bearer a,b  |
            token, secrets: "100%"    | Accept: */*                | access_token=100%
            basic, secrets: "u:é"     | Authorization: Basic dTrp  |
            basic, secrets: "u:é"     | Authorization: Basic dTrDqQ== |
            """)
    void aSecretPassesAsPeopleWriteIt(String provider, String header, String query) {
        assertThat(Sources.of("provider: " + provider).verify(delivery(new byte[0], query, header)))
                .isEqualTo(Verification.VERIFIED);
    }

    @Test
    void theGenericProviderDecodesItsKey() {
        Source teams = Sources.of("provider: microsoft-teams, secrets: /+8A");
        Delivery signed = new Sample(teams.config(), Sources.SERVER, delivery("{}")).signed(null, null);
        String generic = "provider: hmac, header: Authorization, prefix: HMAC, encoding: base64, ";

        assertThat(Sources.of(generic + "key: hex, secrets: ffef00").verify(signed))
                .isEqualTo(Verification.VERIFIED);
        assertThat(Sources.of(generic + "secrets: /+8A").verify(signed)).isEqualTo(Verification.MISMATCH);
    }

    private static String proofBy(Source source, String header) {
        Delivery signed = new Sample(source.config(), Sources.SERVER, request("accept", "*/*")).signed(null, null);
        return signed.header(List.of(header, "x-" + header)).replaceFirst("^(.*(v1[,=]|h1=|sha256=|Bearer ))", "");
    }

    private static Delivery request(String header, String lines) {
        return delivery(
                "a=1",
                Stream.concat(
                                Stream.of(
                                        "webhook-id: 1",
                                        "webhook-timestamp: " + TIME,
                                        "content-type: " + Form.MEDIA_TYPE),
                                Stream.of(lines.split(" / ", -1)).map(line -> header + ": " + line))
                        .toArray(String[]::new));
    }
}
