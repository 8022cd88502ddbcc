package dev.forebay.webhook.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.SignatureScheme.Encoding;
import dev.forebay.config.yaml.Secret;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the methods in which a sender presents the secret itself, and no signature. */
public final class Tokens {
    public static final String QUERY_PARAMETER = "access_token";

    private Tokens() {}

    static Verification verify(AuthMethod.Token auth, Delivery delivery) {
        String header = delivery.header(auth.headers());
        String parameter = auth.isBearer() ? delivery.parameter(QUERY_PARAMETER) : null;
        Verification verdict =
                header == null ? Verification.HEADER_MISSING : judge(auth.secrets(), after(auth.prefix(), header));
        return parameter == null ? verdict : verdict.orBetter(judge(auth.secrets(), parameter));
    }

    static Verification verify(AuthMethod.Basic auth, Delivery delivery) {
        String header = delivery.header(auth.headers());
        if (header == null) {
            return Verification.HEADER_MISSING;
        }
        String encoded = after("Basic ", header);
        byte[] pair = encoded == null ? null : Encoding.BASE64.decode(encoded);
        return judge(auth.secrets(), pair == null ? null : new String(pair, UTF_8));
    }

    static Verification verify(AuthMethod.ClientState auth, Delivery delivery) {
        List<JsonSpan> notifications =
                JsonSpan.of(delivery.asJson()).get("value").items();
        for (JsonSpan notification : notifications) {
            Verification verdict =
                    judge(auth.secrets(), notification.get("clientState").text());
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
