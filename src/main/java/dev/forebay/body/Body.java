package dev.forebay.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, as a job and as a filter see it.
 *
 * @param json the job's {@code body}: JSON as it was received, or a form in UTF-8 as an object. Null for anything else
 * @param decoded JSON with what an ordinary receiver reads beyond that, for filters and expressions alone
 * @param isUnreadable whether it has content that neither of them shows
 */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and too large to copy.
public record Body(byte @Nullable [] json, byte @Nullable [] decoded, boolean isUnreadable) {
    /** GitHub, Slack and others put their JSON into a form's field of this name. */
    private static final String PAYLOAD = "payload";

    private static final Body UNREADABLE = new Body(null, null, true);

    /** For valid JSON. */
    public static Body of(byte @Nullable [] json) {
        return new Body(json, null, false);
    }

    /** Senders mislabel what they send, so the content counts for more than its type. */
    public static Body read(ContentType type, byte[] bytes) {
        byte[] text = Json.withoutByteOrderMark(bytes);
        int first = firstVisible(text);
        if ((first == '{' || first == '[' || type.isJson()) && Json.isUtf8(text) && Json.isValue(text)) {
            return of(text);
        }
        // curl calls every body a form, and broken JSON would become one long field name.
        boolean isForm = type.isForm() && first != '{';
        Form form = isForm ? Form.ofBody(text) : null;
        if (form != null) {
            return first == '[' || first == '<' ? of(form.toJson()).unreadable() : ofForm(form.toJson());
        }
        return first < 0 ? of(null) : decode(type, isForm, text);
    }

    /** For a form that is an object already. */
    public static Body ofForm(byte[] object) {
        String payload = JsonSpan.of(object).get(PAYLOAD).text();
        if (payload == null || !payload.stripLeading().startsWith("{")) {
            return of(object);
        }
        byte[] fields = strictJson(payload);
        return new Body(object, fields, fields == null);
    }

    public Body unreadable() {
        return new Body(json, decoded, true);
    }

    /** For one thread. A field of the job's body hides a decoded one of the same name. */
    public JsonSpan fields() {
        return json == null ? JsonSpan.of(decoded) : JsonSpan.of(json).over(decoded);
    }

    private static Body decode(ContentType type, boolean isForm, byte[] bytes) {
        Charset charset = type.charset();
        if (charset == null) {
            return UNREADABLE;
        }
        if (isForm || type.isMultipart()) {
            Form form = isForm ? Form.inCharset(bytes, charset) : Multipart.read(type, bytes, charset);
            return form == null ? UNREADABLE : flattened(ofForm(form.toJson()));
        }
        String text = new String(bytes, charset).replaceFirst("^\uFEFF", "").stripLeading();
        byte[] json = type.isJson() || text.startsWith("{") || text.startsWith("[") ? strictJson(text) : null;
        return new Body(null, json, json == null);
    }

    /** Makes one object of a form and its payload. Of a repeated name the last counts. */
    private static Body flattened(Body form) {
        byte[] own = requireNonNull(form.json);
        byte[] payload = form.decoded;
        if (payload == null || payload.length == "{}".length()) {
            return new Body(null, own, form.isUnreadable);
        }
        byte[] both = ByteBuffer.allocate(payload.length + own.length - 1)
                .put(payload, 0, payload.length - 1)
                .put((byte) ',')
                .put(own, 1, own.length - 1)
                .array();
        return new Body(null, both, false);
    }

    /** Escapes the line breaks and tabs that a template has left in strings. Null if the text is no JSON even so. */
    private static byte @Nullable [] strictJson(String text) {
        ByteArrayOutputStream strict = new ByteArrayOutputStream();
        try (JsonParser parser = Json.parser(text.getBytes(UTF_8));
                JsonGenerator json = Json.FACTORY.createGenerator(strict)) {
            parser.enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS.mappedFeature());
            do {
                JsonToken token = parser.nextToken();
                if (token == null) {
                    return null;
                } else if (token.isNumeric()) {
                    json.writeNumber(parser.getText());
                } else {
                    json.copyCurrentEvent(parser);
                }
            } while (!parser.getParsingContext().inRoot());
            json.flush();
            return parser.nextToken() == null ? strict.toByteArray() : null;
        } catch (IOException malformed) {
            return null;
        }
    }

    private static int firstVisible(byte[] text) {
        for (byte next : text) {
            if (!Character.isWhitespace(next)) {
                return next & 0xFF;
            }
        }
        return -1;
    }
}
