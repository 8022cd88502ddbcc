package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Field;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.SignatureScheme;
import dev.forebay.config.sender.SignatureScheme.Algorithm;
import dev.forebay.config.sender.SignatureScheme.Encoding;
import dev.forebay.config.yaml.Secret;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Form;
import dev.forebay.webhook.request.Hmacs;
import dev.forebay.webhook.request.SignatureVerifier;
import dev.forebay.webhook.request.TwilioVerifier;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes the request that a source's sender would, for local work. Faults are thrown as {@link IllegalArgumentException}. */
public final class Sample {
    private final SourceConfig source;
    private final ServerConfig server;
    private final MultiMap headers;
    private final String path;
    private final long now;
    private @Nullable String query;
    private byte[] body;

    /** What the draft's headers already say is left as it is. */
    public Sample(SourceConfig source, ServerConfig server, Delivery draft) {
        this.source = source;
        this.server = server;
        this.headers = HttpHeaders.headers().addAll(draft.headers());
        this.path = draft.path();
        this.query = draft.query();
        this.body = draft.body();
        this.now = draft.receivedAt();
    }

    /** Signs with the source's first secret, or with the private key (PKCS #8, in PEM) where the source has public ones. */
    public Delivery signed(@Nullable String eventType, @Nullable String privateKey) {
        offer("content-type", guessContentType());
        if (delivery().mediaType().equals(Form.MEDIA_TYPE)) {
            // An editor ends the file with a line break, which would join the last field.
            body = new String(body, ISO_8859_1).stripTrailing().getBytes(ISO_8859_1);
        }
        if (eventType != null && !offer(source.events().type().field(), eventType)) {
            throw new IllegalArgumentException("This source reads no event type from a header, so put it in the file");
        }
        offer(source.events().id().field(), UUID.randomUUID().toString());
        offer(source.events().time().field(), Instant.ofEpochMilli(now).toString());
        if (source.provider() == Provider.CLOUDEVENTS) {
            offer(new Field.Attribute("specversion"), "1.0");
            offer(new Field.Attribute("source"), "/forebay/send");
            offer(new Field.Attribute("type"), "sample");
        }
        if (!source.authMethods().isEmpty()) {
            authenticate(source.authMethods().get(0), privateKey);
        }
        return delivery();
    }

    private void authenticate(AuthMethod auth, @Nullable String privateKey) {
        if (auth instanceof AuthMethod.Signature signature) {
            sign(signature, privateKey);
        } else if (auth instanceof AuthMethod.Token token) {
            offer(token.header(), token.prefix() + token.secrets().get(0).value());
        } else if (auth instanceof AuthMethod.Basic basic) {
            String pair = Encoding.BASE64.encode(basic.secrets().get(0).bytes());
            offer("authorization", "Basic " + pair);
        } else if (auth instanceof AuthMethod.Twilio twilio) {
            signAsTwilio(twilio.secrets().get(0));
        } else if (auth instanceof AuthMethod.ClientState state) {
            fillClientStates(state.secrets().get(0));
        }
    }

    private void sign(AuthMethod.Signature auth, @Nullable String privateKey) {
        SignatureScheme scheme = auth.scheme();
        SignatureScheme.Timestamp place = scheme.timestamp();
        String timestamp = Long.toString(now / 1000);
        String before = "";
        if (place != null && place.headers().isEmpty()) {
            before = place.prefix() + timestamp + scheme.separator();
        } else if (place != null) {
            offer(new Field.Header(place.headers()), timestamp);
            timestamp = requireNonNull(delivery().header(place.headers()));
        }
        List<byte[]> pieces = SignatureVerifier.signedBytes(scheme.signed(), delivery(), timestamp, server);
        if (pieces == null) {
            throw new IllegalArgumentException("This source's signature covers a header; give it with --header");
        }
        ByteArrayOutputStream signed = new ByteArrayOutputStream();
        pieces.forEach(signed::writeBytes);
        byte[] signature = scheme.algorithm().isHmac()
                ? Hmacs.keyed(auth.keys().get(0)).doFinal(signed.toByteArray())
                : signWithKey(scheme.algorithm(), privateKey, signed.toByteArray());
        String value = before + scheme.prefix() + scheme.encoding().encode(signature);
        offer(new Field.Header(scheme.headers()), value);
    }

    /** For a source that has only public keys. */
    private static byte[] signWithKey(Algorithm algorithm, @Nullable String pem, byte[] signed) {
        if (pem == null) {
            throw new IllegalArgumentException("This source holds public keys; give the private one with --key");
        }
        String type = algorithm == Algorithm.ECDSA ? "EC" : "Ed25519";
        try {
            byte[] encoded = Base64.getDecoder().decode(pem.replaceAll("-----[A-Z ]+-----|\\s", ""));
            Signature signer = Signature.getInstance(algorithm.javaName());
            signer.initSign(KeyFactory.getInstance(type).generatePrivate(new PKCS8EncodedKeySpec(encoded)));
            signer.update(signed);
            return signer.sign();
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "--key must hold an " + type + " private key in PEM, as `openssl genpkey` writes it", e);
        }
    }

    private void signAsTwilio(Secret secret) {
        String fields = delivery().mediaType().equals(Form.MEDIA_TYPE) ? TwilioVerifier.signedFields(body) : null;
        if (fields == null) {
            query = (query == null ? "" : query + "&") + TwilioVerifier.BODY_HASH + "=" + TwilioVerifier.hashOf(body);
        }
        String signed = delivery().url(server) + Objects.requireNonNullElse(fields, "");
        offer(AuthMethod.Twilio.HEADER, Encoding.BASE64.encode(Hmacs.of(Algorithm.SHA1, secret.bytes(), signed)));
    }

    private void fillClientStates(Secret secret) {
        JsonNode json = Json.isValue(body) ? Json.tree(new String(body, UTF_8)) : Json.object();
        if (json.path("value").isEmpty()) {
            throw new IllegalArgumentException("The file must be JSON with notifications in a `value` array");
        }
        for (JsonNode notification : json.path("value")) {
            if (notification instanceof ObjectNode object) {
                object.put("clientState", secret.value());
            }
        }
        body = json.toString().getBytes(UTF_8);
    }

    private String guessContentType() {
        byte[] text = Json.withoutByteOrderMark(body);
        if (!Json.isUtf8(text)) {
            return "application/octet-stream";
        }
        if (!Json.isValue(text)) {
            return new String(text, UTF_8).strip().matches("[\\w.%-]+=\\S*")
                    ? Form.MEDIA_TYPE
                    : "text/plain; charset=utf-8";
        }
        JsonSpan json = JsonSpan.of(text);
        JsonSpan event = json.items().isEmpty() ? json : json.items().get(0);
        if (source.provider() != Provider.CLOUDEVENTS
                || event.get("specversion").isAbsent()) {
            return "application/json";
        }
        return json.isObject() ? "application/cloudevents+json" : "application/cloudevents-batch+json";
    }

    /** Sets the field unless the draft has it. Returns false if the field is not carried in a header. */
    private boolean offer(Field field, String value) {
        if (field instanceof Field.Header header) {
            if (delivery().header(header.names()) == null) {
                headers.set(header.names().get(0), value);
            }
            return true;
        }
        return field instanceof Field.Attribute attribute
                && !delivery().mediaType().startsWith("application/cloudevents")
                && offer(new Field.Header(List.of("ce-" + attribute.name())), value);
    }

    private void offer(String header, String value) {
        offer(new Field.Header(List.of(header)), value);
    }

    private Delivery delivery() {
        return new Delivery(path, query, headers, body, body, now);
    }
}
