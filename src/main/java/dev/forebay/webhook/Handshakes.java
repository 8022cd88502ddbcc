package dev.forebay.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.SignatureScheme.Algorithm;
import dev.forebay.config.sender.SignatureScheme.Encoding;
import dev.forebay.config.sender.SuccessReply;
import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Secret;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Form;
import dev.forebay.webhook.request.Hmacs;
import dev.forebay.webhook.request.Verification;
import dev.forebay.webhook.request.Verifier;
import io.vertx.core.http.HttpMethod;
import java.security.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers the requests with which a sender tests a URL. Each method gives null for any other request. */
record Handshakes(SourceConfig source, ServerConfig server) {
    static final String META_TOKEN = "hub.verify_token";

    private static final int MAX_SSL_CHECK_SIZE = 1024;

    String methods() {
        return switch (source.provider()) {
            case META -> "GET, POST";
            case CLOUDEVENTS -> "OPTIONS, POST";
            default -> "POST";
        };
    }

    /** Answers a handshake that is not authenticated. Throws a {@link HandshakeRefused} if it is wrong. */
    @Nullable
    SenderReply unsigned(HttpMethod method, Delivery delivery) {
        return switch (source.provider()) {
            case META -> method.equals(HttpMethod.GET) ? metaChallenge(delivery) : null;
            case CLOUDEVENTS -> method.equals(HttpMethod.OPTIONS) ? cloudEventsConsent(delivery) : null;
            case MICROSOFT_GRAPH -> {
                String token = delivery.parameter("validationToken");
                yield token == null ? null : SenderReply.echo(token);
            }
            case SLACK -> isSslCheck(delivery) ? SenderReply.of(SuccessReply.empty(200)) : null;
            case STANDARD_WEBHOOKS -> standardChallenge(delivery);
            default -> null;
        };
    }

    /** The request must be verified first, or the reply to Zoom would sign any text for anyone. */
    @Nullable
    SenderReply signed(Delivery delivery, JsonSpan body) {
        return switch (source.provider()) {
            case SLACK -> "url_verification".equals(body.get("type").text()) ? slackChallenge(body) : null;
            case ZOOM -> "endpoint.url_validation".equals(body.get("event").text()) ? zoomToken(delivery, body) : null;
            case DISCORD -> Discord.pong(body);
            default -> null;
        };
    }

    private SenderReply metaChallenge(Delivery delivery) {
        Secret expected = source.verifyToken();
        String offered = delivery.parameter(META_TOKEN);
        String challenge = delivery.parameter("hub.challenge");
        if (expected == null) {
            throw new HandshakeRefused("This source has no verifyToken");
        }
        if (!"subscribe".equals(delivery.parameter("hub.mode")) || offered == null || challenge == null) {
            throw new HandshakeRefused("A GET needs hub.mode=subscribe, hub.verify_token and hub.challenge");
        }
        if (!expected.matches(offered)) {
            throw new HandshakeRefused("hub.verify_token is not this source's verifyToken");
        }
        return SenderReply.echo(challenge);
    }

    private SenderReply cloudEventsConsent(Delivery delivery) {
        String origin = delivery.headers().get("webhook-request-origin");
        Map<String, String> headers = new HashMap<>(Map.of("Allow", methods()));
        if (origin != null) {
            Rate limit = source.rateLimit();
            long perMinute =
                    limit == null ? 0 : limit.max() * 60_000 / limit.duration().toMillis();
            headers.put("WebHook-Allowed-Origin", origin);
            headers.put("WebHook-Allowed-Rate", limit == null ? "*" : Long.toString(Math.max(1, perMinute)));
        }
        return new SenderReply(200, headers, "");
    }

    private static SenderReply slackChallenge(JsonSpan body) {
        String challenge = body.get("challenge").text();
        return SenderReply.json(200, Json.object().put("challenge", challenge).toString());
    }

    private static boolean isSslCheck(Delivery delivery) {
        boolean mayBe = delivery.body().length <= MAX_SSL_CHECK_SIZE
                && delivery.mediaType().equals(Form.MEDIA_TYPE);
        Form form = mayBe ? Form.ofBody(delivery.body()) : null;
        return form != null && "1".equals(form.first("ssl_check"));
    }

    /** The response is made with a key derived for the purpose, so it is no signature of anything. */
    private @Nullable SenderReply standardChallenge(Delivery delivery) {
        String challenge = delivery.headers().get("webhook-challenge");
        if (challenge == null
                || !(source.authMethods().get(0) instanceof AuthMethod.Signature auth)
                || !auth.scheme().algorithm().isHmac()) {
            return null;
        }
        byte[] derived = Hmacs.of(Algorithm.SHA256, auth.keys().get(0).getEncoded(), "wev-v1");
        String response = Encoding.BASE64.encode(Hmacs.of(Algorithm.SHA256, derived, challenge));
        return new SenderReply(200, Map.of("webhook-challenge-response", "v1," + response), "");
    }

    /** While secrets rotate, the reply must use the one that Zoom signed the request with. */
    private @Nullable SenderReply zoomToken(Delivery delivery, JsonSpan body) {
        String token = body.get("payload").get("plainToken").text();
        AuthMethod.Signature auth = (AuthMethod.Signature) source.authMethods().get(0);
        for (Key key : auth.keys()) {
            Verifier alone = Verifier.of(new AuthMethod.Signature(auth.scheme(), List.of(key), null), server);
            if (token != null && alone.verify(delivery) == Verification.VERIFIED) {
                String signature = Encoding.HEX.encode(Hmacs.of(Algorithm.SHA256, key.getEncoded(), token));
                ObjectNode reply = Json.object().put("plainToken", token).put("encryptedToken", signature);
                return SenderReply.json(200, reply.toString());
            }
        }
        return null;
    }
}
