package dev.forebay.webhook.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.SignatureScheme.Encoding;
import dev.forebay.config.yaml.Secret;
import dev.forebay.webhook.request.Bodies;
import dev.forebay.webhook.request.Delivery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the proofs that are a secret itself. */
public final class Tokens {
    public static final String QUERY_PARAMETER = "access_token";

    private Tokens() {}

    static Verification verify(AuthMethod.Token proof, Delivery delivery) {
        String header = delivery.header(proof.headers());
        String parameter = proof.isBearer() ? delivery.parameter(QUERY_PARAMETER) : null;
        Verification verdict =
                header == null ? Verification.HEADER_MISSING : judge(proof.secrets(), after(proof.prefix(), header));
        return parameter == null ? verdict : verdict.orBetter(judge(proof.secrets(), parameter));
    }

    static Verification verify(AuthMethod.Basic proof, Delivery delivery) {
        String header = delivery.header(proof.headers());
        if (header == null) {
            return Verification.HEADER_MISSING;
        }
        String encoded = after("Basic ", header);
        byte[] pair = encoded == null ? null : Encoding.BASE64.decode(encoded);
        return judge(proof.secrets(), pair == null ? null : new String(pair, UTF_8));
    }

    static Verification verify(AuthMethod.ClientState proof, Delivery delivery) {
        List<JsonSpan> notifications =
                JsonSpan.of(Bodies.asJson(delivery)).get("value").items();
        for (JsonSpan notification : notifications) {
            Verification verdict =
                    judge(proof.secrets(), notification.get("clientState").text());
            if (verdict != Verification.VERIFIED) {
                return verdict;
            }
        }
        return notifications.isEmpty() ? Verification.MALFORMED : Verification.VERIFIED;
    }

    /** The rest of the header, read as UTF-8; null if it has another prefix. */
    private static @Nullable String after(String prefix, String header) {
        return header.regionMatches(true, 0, prefix, 0, prefix.length())
                ? new String(header.substring(prefix.length()).getBytes(ISO_8859_1), UTF_8).strip()
                : null;
    }

    private static Verification judge(List<Secret> secrets, @Nullable String offered) {
        if (offered == null) {
            return Verification.MALFORMED;
        }
        return secrets.stream().anyMatch(secret -> secret.matches(offered))
                ? Verification.VERIFIED
                : Verification.MISMATCH;
    }
}
