package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.JsonSpan;
import dev.forebay.base.Texts;
import dev.forebay.body.ContentType;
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

    /**
     * The request as it would be, had the sender called this URL. Null if no request could have made this envelope.
     *
     * @param isRaw whether the source keeps a body as it was sent, and so perhaps compressed
     */
    public @Nullable Delivery addressedTo(URI url, boolean isRaw, long now) {
        try {
            return request(url, isRaw, now);
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private Delivery request(URI url, boolean isRaw, long now) {
        MultiMap headers = HttpHeaders.headers();
        data.get("headers").fields().forEach((name, value) -> headers.add(name, Texts.toWire(textOf(value))));
        headers.remove(HttpHeaders.CONTENT_LENGTH).set(HttpHeaders.HOST, url.getRawAuthority());
        headers.remove(HttpHeaders.TRANSFER_ENCODING);
        String method = Objects.requireNonNullElse(data.get("method").text(), Delivery.POST);
        if (!method.matches("GET|POST|PUT|PATCH")) {
            throw new IllegalArgumentException("No source takes this method");
        }
        String query = Stream.of(url.getRawQuery(), formOf(data.get("query")))
                .filter(part -> part != null && !part.isEmpty())
                .collect(Collectors.joining("&"));
        byte[] body = method.equals(Delivery.GET) ? new byte[0] : body(headers);
        if (!isRaw || data.get("rawBodyBase64").isAbsent()) {
            headers.remove(HttpHeaders.CONTENT_ENCODING);
        }
        String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
        return new Delivery(method, path, query.isEmpty() ? null : query, headers, body, body, now);
    }

    private byte[] body(MultiMap headers) {
        if (!data.get("rawBodyBase64").isAbsent()) {
            return Base64.getDecoder().decode(textOf(data.get("rawBodyBase64")));
        } else if (!data.get("rawBody").isAbsent()) {
            return textOf(data.get("rawBody")).getBytes(UTF_8);
        }
        return isForm(headers)
                ? formOf(data.get("body")).getBytes(UTF_8)
                : data.get("body").bytes();
    }

    /** JSON that came under a form's content type has other values than a form's texts. */
    private boolean isForm(MultiMap headers) {
        JsonSpan body = data.get("body");
        return ContentType.of(headers.get(HttpHeaders.CONTENT_TYPE)).isForm()
                && body.isObject()
                && body.fields().values().stream()
                        .flatMap(Envelope::valuesOf)
                        .allMatch(value -> value.bytes()[0] == '"');
    }

    private static String formOf(JsonSpan fields) {
        return fields.fields().entrySet().stream()
                .flatMap(field -> valuesOf(field.getValue())
                        .map(value -> URLEncoder.encode(field.getKey(), UTF_8) + "="
                                + URLEncoder.encode(textOf(value), UTF_8)))
                .collect(Collectors.joining("&"));
    }

    private static Stream<JsonSpan> valuesOf(JsonSpan field) {
        return field.isArray() ? field.items().stream() : Stream.of(field);
    }

    private static String textOf(JsonSpan value) {
        return Objects.requireNonNullElse(value.text(), "");
    }
}
