package dev.forebay.webhook.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.forebay.base.Texts;
import dev.forebay.config.sender.Encoding;
import dev.forebay.config.sender.Scheme;
import dev.forebay.config.yaml.Secret;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.RequestValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the methods in which a sender presents the secret itself, and no signature. */
final class Tokens {
    private Tokens() {}

    static Verification verify(Scheme.Token scheme, List<Secret> secrets, RequestValues request) {
        boolean isInHeader = !scheme.carrier().isField();
        Verification verdict = Proofs.best(
                request,
                scheme.carrier(),
                text -> judge(secrets, Proofs.after(scheme.prefix(), isInHeader ? Texts.fromWire(text) : text)));
        String parameter = scheme.isBearer() ? request.delivery().parameter(Delivery.TOKEN_PARAMETER) : null;
        // A token that is pasted into a URL keeps its plus signs, which a query takes for spaces.
        return parameter == null
                ? verdict
                : verdict.orBetter(judge(secrets, parameter)).orBetter(judge(secrets, parameter.replace(' ', '+')));
    }

    static Verification verify(Scheme.Basic scheme, List<Secret> secrets, RequestValues request) {
        return Proofs.best(request, scheme.carrier(), header -> {
            String encoded = Proofs.after("Basic ", header);
            byte[] pair = encoded == null ? null : Encoding.BASE64.decode(encoded);
            // Older clients write the pair in Latin-1.
            return judge(secrets, pair == null ? null : Texts.fromWire(new String(pair, ISO_8859_1)));
        });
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
