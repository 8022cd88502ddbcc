package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.delivery;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.webhook.verify.Verification;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected values are test case 2 of RFC 2202 and of RFC 4231. */
class SignatureTest {
    private static final String BODY = "what do ya want for nothing?";
    private static final String SHA256 = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    private static final String GITHUB = "X-Hub-Signature-256: sha256=";

    private final Source github = Sources.of("provider: github, secrets: [retired, Jefe]");

    @Test
    void anyLiveSecretVerifiesAgainAndAgain() {
        assertThat(github.verify(delivery(BODY, GITHUB + SHA256))).isEqualTo(Verification.VERIFIED);
        assertThat(github.verify(delivery(BODY, GITHUB + SHA256.toUpperCase(Locale.ROOT))))
                .isEqualTo(Verification.VERIFIED);
    }

    @Test
    void aChangedBodyOrAnotherSecretMismatches() {
        assertThat(github.verify(delivery(BODY + " ", GITHUB + SHA256))).isEqualTo(Verification.MISMATCH);
        assertThat(Sources.of("provider: github, secrets: other").verify(delivery(BODY, GITHUB + SHA256)))
                .isEqualTo(Verification.MISMATCH);
    }

    @Test
    void aMissingHeaderIsCalledThat() {
        assertThat(github.verify(delivery(BODY))).isEqualTo(Verification.HEADER_MISSING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "sha256=", "sha256=5bdc", "sha256=xyz", SHA256})
    void aShortOrOddlyWrittenSignatureIsMalformed(String header) {
        assertThat(github.verify(delivery(BODY, "X-Hub-Signature-256: " + header)))
                .isEqualTo(Verification.MALFORMED);
    }

    @Test
    void theGenericProviderTakesItsSchemeFromTheConfiguration() {
        Source source = Sources.of(
                "provider: hmac, secrets: Jefe, header: X-Proof, prefix: v1=, algorithm: sha1, encoding: base64");
        String signature =
                Base64.getEncoder().encodeToString(HexFormat.of().parseHex("effcdf6ae5eb2fa2d27416d5f184df9c259a7c79"));

        assertThat(source.verify(delivery(BODY, "x-proof: v1=" + signature))).isEqualTo(Verification.VERIFIED);
    }
}
