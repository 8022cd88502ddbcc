package dev.forebay.body;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, as a job and as a filter see it. What only a filter sees is worked out once something asks for it, by
 * one thread at a time.
 */
public final class Body {
    /** Escapes can make decoded text six times its size, so no more than this is decoded. A form's files do not count. */
    public static final int MAX_DECODED = 5 << 20;

    /** GitHub, Slack and others put their JSON into a form's field of this name. */
    private static final String PAYLOAD = "payload";

    private static final byte[] NULL = "null".getBytes(UTF_8);

    @SuppressWarnings("ArrayRecordComponent") // The fields are never changed, and too large to copy.
    private record Decoded(byte @Nullable [] fields, boolean isUnreadable) {
        static final Decoded NOTHING_MORE = new Decoded(null, false);

        static Decoded of(byte @Nullable [] fields) {
            return new Decoded(fields, fields == null);
        }
    }

    private final byte @Nullable [] json;
    private final Supplier<Decoded> decoding;
    private @Nullable Decoded decoded;

    private Body(byte @Nullable [] json, Supplier<Decoded> decoding) {
        this.json = json;
        this.decoding = decoding;
    }

    /** For valid JSON. */
    public static Body of(byte @Nullable [] json) {
        return new Body(json, () -> Decoded.NOTHING_MORE);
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
        return new Body(null, () -> first < 0 ? Decoded.of(NULL) : decode(type, isForm, text));
    }

    /** For a form that is an object already. */
    public static Body ofForm(byte[] object) {
        return new Body(object, () -> payloadOf(object));
    }

    /** For an empty body, in whose place filters read an object of the query's parameters. */
    public Body withQuery(Supplier<byte[]> parameters) {
        return new Body(json, () -> Decoded.of(parameters.get()));
    }

    public Body unreadable() {
        return new Body(json, () -> new Decoded(decoded(), true));
    }

    /** The job's {@code body}: JSON as it was received, or a form in UTF-8 as an object. Null for anything else. */
    public byte @Nullable [] json() {
        return json;
    }

    /** JSON with what an ordinary receiver reads beyond that. If there are both, they are objects. */
    public byte @Nullable [] decoded() {
        return decode().fields;
    }

    /** Whether it has content that neither of them shows. */
    public boolean isUnreadable() {
        return decode().isUnreadable;
    }

    /** A field of the job's body hides a decoded one of the same name. */
    public JsonSpan fields() {
        return json == null ? JsonSpan.of(decoded()) : JsonSpan.of(json).over(decoded());
    }

    private Decoded decode() {
        if (decoded == null) {
            decoded = decoding.get();
        }
        return decoded;
    }

    private static Decoded decode(ContentType type, boolean isForm, byte[] bytes) {
        Charset charset = type.charset();
        if (charset == null || (bytes.length > MAX_DECODED && !type.isMultipart())) {
            return Decoded.of(null);
        }
        if (isForm || type.isMultipart()) {
            Form form = isForm ? Form.inCharset(bytes, charset) : Multipart.read(type, bytes, charset);
            return form == null ? Decoded.of(null) : withPayload(form.toJson());
        }
        String text = new String(bytes, charset).replaceFirst("^\uFEFF", "").stripLeading();
        return Decoded.of(
                type.isJson() || text.startsWith("{") || text.startsWith("[")
                        ? strictJson(text.getBytes(UTF_8))
                        : null);
    }

    private static Decoded payloadOf(byte[] form) {
        JsonSpan field = JsonSpan.of(form).get(PAYLOAD);
        String text = field.text();
        if (text == null) {
            // A string that gives no text is beyond the parser's limit.
            return new Decoded(null, !field.isAbsent() && !field.isArray());
        }
        if (!text.stripLeading().startsWith("{")) {
            return Decoded.NOTHING_MORE;
        }
        byte[] payload = text.strip().getBytes(UTF_8);
        return Decoded.of(Json.isValue(payload) ? payload : payload.length > MAX_DECODED ? null : strictJson(payload));
    }

    /** Makes one object of a form and its payload. Of a repeated name the last counts. */
    private static Decoded withPayload(byte[] form) {
        Decoded inner = payloadOf(form);
        byte[] payload = inner.fields;
        if (payload == null || JsonSpan.of(payload).fields().isEmpty()) {
            return new Decoded(form, inner.isUnreadable || JsonSpan.of(payload).isTooWide());
        }
        return Decoded.of(ByteBuffer.allocate(payload.length + form.length - 1)
                .put(payload, 0, payload.length - 1)
                .put((byte) ',')
                .put(form, 1, form.length - 1)
                .array());
    }

    /** Escapes the line breaks and tabs that a template has left in strings. Null if the text is no JSON even so. */
    private static byte @Nullable [] strictJson(byte[] text) {
        ByteArrayOutputStream strict = new ByteArrayOutputStream();
        try (JsonParser parser = Json.parser(text);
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
