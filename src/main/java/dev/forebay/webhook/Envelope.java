package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.JsonSpan;
import dev.forebay.base.Texts;
import dev.forebay.body.ContentType;
import dev.forebay.config.SourceConfig;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a job's data as {@link PayloadWriter} has written it, to make the webhook's request again. */
public record Envelope(JsonSpan data) {
    /** Null if the data is no envelope. */
    public @Nullable String source() {
        boolean hasBody = Stream.of("body", "rawBody", "rawBodyBase64")
                .anyMatch(name -> !data.get(name).isAbsent());
        return hasBody && data.get("headers").isObject() ? data.get("source").text() : null;
    }

    /** The request as it would be, had the sender called this URL. Null if no request could have made this envelope. */
    public @Nullable Delivery addressedTo(URI url, SourceConfig source, long now) {
        try {
            return request(url, source, now);
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private Delivery request(URI url, SourceConfig source, long now) {
        MultiMap headers = HttpHeaders.headers();
        data.get("headers").fields().forEach((name, value) -> headers.add(name, Texts.toWire(value.wholeText())));
        String method = Objects.requireNonNullElse(data.get("method").text(), Delivery.POST);
        if (!method.matches("GET|POST|PUT|PATCH")) {
            throw new IllegalArgumentException("No source takes this method");
        }
        // Each event of a batch has the whole request as its raw body.
        byte[] raw = source.events().unbatch() && !data.get("body").isAbsent() ? null : rawBody();
        byte[] body = method.equals(Delivery.GET) ? new byte[0] : raw != null ? raw : body(headers);
        // Only a source with `raw` keeps a body from before it was decompressed.
        if (raw == null || !source.raw()) {
            headers.remove(HttpHeaders.CONTENT_ENCODING);
        }
        headers.remove(HttpHeaders.CONTENT_LENGTH)
                .remove(HttpHeaders.TRANSFER_ENCODING)
                .set(HttpHeaders.HOST, url.getRawAuthority());
        String query = Stream.of(url.getRawQuery(), formOf(data.get("query")))
                .filter(part -> part != null && !part.isEmpty())
                .collect(Collectors.joining("&"));
        String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
        return new Delivery(method, path, query.isEmpty() ? null : query, headers, body, body, now);
    }

    private byte @Nullable [] rawBody() {
        if (!data.get("rawBodyBase64").isAbsent()) {
            return Base64.getDecoder().decode(data.get("rawBodyBase64").wholeText());
        }
        return data.get("rawBody").isAbsent()
                ? null
                : data.get("rawBody").wholeText().getBytes(UTF_8);
    }

    /** JSON can come under a form's content type too. It has other values than texts, or else the length that was sent. */
    private byte[] body(MultiMap headers) {
        JsonSpan body = data.get("body");
        boolean mayBeForm =
                ContentType.of(headers.get(HttpHeaders.CONTENT_TYPE)).isForm()
                        && body.isObject()
                        && body.fields().values().stream()
                                .flatMap(Envelope::valuesOf)
                                .allMatch(value -> value.bytes()[0] == '"');
        if (!mayBeForm) {
            return body.bytes();
        }
        byte[] form = formOf(body).getBytes(UTF_8);
        return Stream.of(form, body.bytes())
                .filter(sent -> Integer.toString(sent.length).equals(headers.get(HttpHeaders.CONTENT_LENGTH)))
                .findFirst()
                .orElse(form);
    }

    private static String formOf(JsonSpan fields) {
        return fields.fields().entrySet().stream()
                .flatMap(field -> valuesOf(field.getValue())
                        .map(value -> URLEncoder.encode(field.getKey(), UTF_8) + "="
                                + URLEncoder.encode(value.wholeText(), UTF_8)))
                .collect(Collectors.joining("&"));
    }

    private static Stream<JsonSpan> valuesOf(JsonSpan field) {
        return field.isArray() ? field.items().stream() : Stream.of(field);
    }
}
