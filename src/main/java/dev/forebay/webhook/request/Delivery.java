package dev.forebay.webhook.request;

import dev.forebay.base.Json;
import dev.forebay.config.ServerConfig;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One webhook request, as it was received.
 *
 * @param query still percent-encoded
 * @param sent the body before it was decompressed, or else the same array
 * @param receivedAt epoch milliseconds
 */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and too large to copy.
public record Delivery(
        String path, @Nullable String query, MultiMap headers, byte[] body, byte[] sent, long receivedAt) {
    public boolean wasCompressed() {
        return body != sent;
    }

    public Delivery asSent() {
        return new Delivery(path, query, headers, sent, sent, receivedAt);
    }

    /** The URL that the sender called. Forwarded headers play no part, since anyone can send them. */
    public String url(ServerConfig server) {
        return urlWithoutQuery(server) + (query == null ? "" : "?" + query);
    }

    public String urlWithoutQuery(ServerConfig server) {
        if (server.publicUrl() != null) {
            return server.publicUrl() + path;
        }
        String host = Objects.requireNonNullElse(headers.get(HttpHeaders.HOST), server.host());
        return (server.tls() == null ? "http://" : "https://") + host + path;
    }

    /** The first of these headers that is not empty. */
    public @Nullable String header(List<String> names) {
        for (String name : names) {
            String value = headers.get(name);
            if (value != null && !value.isEmpty()) {
                return value;
            }
        }
        return null;
    }

    public @Nullable String parameter(String name) {
        return query == null ? null : Form.ofQuery(query).first(name);
    }

    /** In lower case and without parameters; empty if there is none. */
    public String mediaType() {
        String type = Objects.requireNonNullElse(headers.get(HttpHeaders.CONTENT_TYPE), "");
        int parameters = type.indexOf(';');
        return (parameters < 0 ? type : type.substring(0, parameters)).strip().toLowerCase(Locale.ROOT);
    }

    /**
     * JSON as it was received, a form as an object, or null for anything else. Senders mislabel what they send, so the
     * content counts for more than its type.
     */
    public byte @Nullable [] asJson() {
        String type = mediaType();
        byte[] text = Json.withoutByteOrderMark(body);
        int first = firstVisible(text);
        boolean mayBeJson = first == '{' || first == '[' || type.endsWith("/json") || type.endsWith("+json");
        if (mayBeJson && Json.isUtf8(text) && Json.isValue(text)) {
            return text;
        }
        // curl calls every body a form, and broken JSON would become one long field name.
        Form form = type.equals(Form.MEDIA_TYPE) && first != '{' ? Form.ofBody(text) : null;
        return form == null ? null : form.toJson();
    }

    private static int firstVisible(byte[] text) {
        for (byte next : text) {
            if (!Character.isWhitespace(next)) {
                return next;
            }
        }
        return -1;
    }
}
