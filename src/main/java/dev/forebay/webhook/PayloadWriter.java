package dev.forebay.webhook;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.base.Timestamps;
import dev.forebay.body.Body;
import dev.forebay.config.SourceConfig;
import dev.forebay.webhook.request.Delivery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a webhook job's data: the envelope, or the body alone. A replay from history marks the envelope. */
record PayloadWriter(
        SourceConfig source, RequestFilter filter, @Nullable JsonNode replay) {
    private static final int USUAL_HEAD_SIZE = 768;

    /** The bytes that the data of each of a request's events has beside its body. */
    int overhead(Delivery delivery) {
        return write(delivery, Event.of(Body.of(new byte[0]))).length;
    }

    byte[] write(Delivery delivery, Event event) {
        byte[] body = event.body().json();
        boolean enveloped = source.payload() == SourceConfig.Payload.ENVELOPE;
        if (body != null && !enveloped) {
            return body;
        }
        ByteArrayOutputStream object = new ByteArrayOutputStream(USUAL_HEAD_SIZE);
        try (JsonGenerator json = Json.FACTORY.createGenerator(object)) {
            json.writeStartObject();
            if (enveloped) {
                writeHead(json, delivery, event);
            }
            if (body == null || source.raw()) {
                writeRaw(json, source.raw() ? delivery.sent() : delivery.body());
            }
            if (body != null) {
                json.writeRaw(",\"body\":");
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return body == null ? object.toByteArray() : insertBeforeLastByte(object.toByteArray(), body);
    }

    private void writeHead(JsonGenerator json, Delivery delivery, Event event) throws IOException {
        json.writeStringField("source", source.name());
        if (source.tenant() != null) {
            json.writeStringField("tenant", source.tenant());
        }
        if (event.id() != null) {
            json.writeStringField("id", event.id());
        }
        if (event.type() != null) {
            json.writeStringField("type", event.type());
        }
        if (event.occurredAt() != null) {
            json.writeStringField("occurredAt", Timestamps.format(event.occurredAt()));
        }
        json.writeStringField("receivedAt", Timestamps.format(delivery.receivedAt()));
        if (replay != null) {
            json.writeFieldName("replay");
            json.writeRawValue(replay.toString());
        }
        if (!delivery.method().equals(Delivery.POST)) {
            json.writeStringField("method", delivery.method());
        }
        json.writeObjectFieldStart("headers");
        Map<String, String> headers = filter.headersOf(delivery.headers(), delivery.query());
        for (Map.Entry<String, String> header : headers.entrySet()) {
            json.writeStringField(header.getKey(), header.getValue());
        }
        json.writeEndObject();
        json.writeFieldName("query");
        Delivery.withoutCredentials(delivery.query()).writeTo(json);
    }

    private static void writeRaw(JsonGenerator json, byte[] body) throws IOException {
        if (Json.isUtf8(body)) {
            json.writeFieldName("rawBody");
            json.writeUTF8String(body, 0, body.length);
        } else {
            json.writeBinaryField("rawBodyBase64", body);
        }
    }

    /** The body is copied once, and no generator touches its numbers, spacing or escapes. */
    private static byte[] insertBeforeLastByte(byte[] object, byte[] body) {
        int last = object.length - 1;
        byte[] whole = Arrays.copyOf(object, object.length + body.length);
        System.arraycopy(body, 0, whole, last, body.length);
        whole[whole.length - 1] = object[last];
        return whole;
    }
}
