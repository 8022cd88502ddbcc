package dev.forebay.webhook;

import dev.forebay.base.Texts;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.webhook.verify.Tokens;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the headers that a worker may see. */
final class HeaderFilter {
    private static final List<String> CREDENTIALS = Texts.words("""
            authorization proxy-authorization cookie set-cookie api-key x-api-key x-auth-token x-amz-security-token
            x-forwarded-access-token cf-access-client-secret cf-access-jwt-assertion x-gitlab-token
            x-telegram-bot-api-secret-token""");
    private static final List<String> HOP_BY_HOP = Texts.words("""
            connection expect http2-settings keep-alive proxy-authenticate proxy-connection te trailer
            transfer-encoding upgrade""");

    /** GitHub and Meta send this SHA-1 signature beside the one that is checked. */
    private static final String LEGACY_SIGNATURE = "x-hub-signature";

    private final Set<String> dropped = new HashSet<>();

    HeaderFilter() {
        dropped.addAll(CREDENTIALS);
        dropped.addAll(HOP_BY_HOP);
    }

    HeaderFilter(SourceConfig source) {
        this();
        for (AuthMethod auth : source.authMethods()) {
            boolean signature = auth instanceof AuthMethod.Signature || auth instanceof AuthMethod.Twilio;
            // A signature is of use only to a worker that has the exact bytes to check it against.
            if (!signature || !source.raw()) {
                dropped.addAll(auth.headers());
                dropped.add(LEGACY_SIGNATURE);
            }
        }
    }

    /** Names are in lower case, and the values of a repeated header are joined by commas. */
    Map<String, String> keep(MultiMap headers, @Nullable String query) {
        Map<String, String> kept = new LinkedHashMap<>(32);
        for (Map.Entry<String, String> header : headers) {
            String name = header.getKey().toLowerCase(Locale.ROOT);
            if (!dropped.contains(name)) {
                kept.merge(name, header.getValue(), (earlier, later) -> earlier + ", " + later);
            }
        }
        for (String hopByHop : headers.getAll(HttpHeaders.CONNECTION)) {
            for (String name : hopByHop.split(",", -1)) {
                kept.remove(name.strip().toLowerCase(Locale.ROOT));
            }
        }
        if (query != null) {
            // Proxies repeat the URL in headers of their own naming.
            kept.values().removeIf(value -> value.contains(Tokens.QUERY_PARAMETER + "="));
        }
        return kept;
    }
}
