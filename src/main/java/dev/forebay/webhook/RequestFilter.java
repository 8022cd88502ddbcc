package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.routing.RequestVariables;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the headers and query parameters that a worker or an expression may see: all but the credentials. */
public final class RequestFilter {
    private static final List<String> CREDENTIALS = Texts.words("""
            authorization proxy-authorization cookie set-cookie api-key x-api-key x-auth-token x-amz-security-token
            x-forwarded-access-token cf-access-client-secret cf-access-jwt-assertion x-gitlab-token
            x-telegram-bot-api-secret-token""");
    private static final List<String> HOP_BY_HOP = Texts.words("""
            connection expect http2-settings keep-alive proxy-authenticate proxy-connection te trailer
            transfer-encoding upgrade""");

    /** GitHub and Meta send this SHA-1 signature beside the one that is checked. */
    private static final String LEGACY_SIGNATURE = "x-hub-signature";

    public static final RequestFilter OF_PRODUCERS = new RequestFilter();

    private final Set<String> dropped = new HashSet<>();

    private RequestFilter() {
        dropped.addAll(CREDENTIALS);
        dropped.addAll(HOP_BY_HOP);
    }

    RequestFilter(SourceConfig source) {
        this();
        for (AuthMethod auth : source.authMethods()) {

            // A signature is of use only to a worker that has the exact bytes to check it against.
            if (!auth.scheme().isSignature() || !source.raw()) {
                dropped.addAll(auth.scheme().headers());
                dropped.add(LEGACY_SIGNATURE);
            }
        }
    }

    /** Nothing is filtered until an expression asks for it. */
    public RequestVariables variablesOf(MultiMap headers, @Nullable String query) {
        return variablesOf(headers, query, null);
    }

    RequestVariables variablesOf(MultiMap headers, @Nullable String query, @Nullable String tenant) {
        return new RequestVariables() {
            @Override
            public @Nullable String tenant() {
                return tenant;
            }

            @Override
            public JsonNode headers() {
                return Json.MAPPER.valueToTree(headersOf(headers, query));
            }

            @Override
            public JsonNode query() {
                return Json.tree(new String(Delivery.withoutCredentials(query).toJson(), UTF_8));
            }
        };
    }

    /** Names are in lower case, and the values of a repeated header are joined by commas. */
    public Map<String, String> headersOf(MultiMap headers, @Nullable String query) {
        Map<String, String> kept = new LinkedHashMap<>(32);
        for (Map.Entry<String, String> header : headers) {
            String name = header.getKey().toLowerCase(Locale.ROOT);
            if (!dropped.contains(name)) {
                kept.merge(name, Texts.fromWire(header.getValue()), (earlier, later) -> earlier + ", " + later);
            }
        }
        for (String hopByHop : headers.getAll(HttpHeaders.CONNECTION)) {
            for (String name : hopByHop.split(",", -1)) {
                kept.remove(name.strip().toLowerCase(Locale.ROOT));
            }
        }
        if (query != null) {
            // Proxies repeat the URL in headers of their own naming.
            kept.values().removeIf(value -> value.contains(Delivery.TOKEN_PARAMETER + "="));
        }
        return kept;
    }
}
