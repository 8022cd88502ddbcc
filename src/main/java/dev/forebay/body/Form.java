package dev.forebay.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.base.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of a form or a query string, in their order. */
public record Form(Map<String, List<String>> fields) {
    public static final String MEDIA_TYPE = "application/x-www-form-urlencoded";
    public static final int MAX_FIELDS = 10_000;

    private static final Pattern BARE_PERCENT = Pattern.compile("%(?![0-9A-Fa-f]{2})");

    /** Null for a body that would not survive as an object: a broken escape, no UTF-8, or too many fields. */
    public static @Nullable Form ofBody(byte[] body) {
        return parse(new String(body, ISO_8859_1), Form::decode);
    }

    /** As a lenient receiver reads it: a bare {@code %} is itself, and a stray byte is U+FFFD. Null for too many fields. */
    static @Nullable Form inCharset(byte[] body, Charset charset) {
        return parse(new String(body, ISO_8859_1), part -> new String(bytesOf(escapePercents(part)), charset));
    }

    /** A part that is not UTF-8 stays as it was sent. */
    public static Form ofQuery(@Nullable String query) {
        Form form = query == null ? null : parse(query, Form::decodeOrKeep);
        return form == null ? new Form(new LinkedHashMap<>()) : form;
    }

    public @Nullable String first(String name) {
        List<String> values = fields.get(name);
        return values == null ? null : values.get(0);
    }

    public byte[] toJson() {
        ByteArrayOutputStream object = new ByteArrayOutputStream();
        try (JsonGenerator json = Json.FACTORY.createGenerator(object)) {
            writeTo(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return object.toByteArray();
    }

    /** Writes an object, in which a repeated key has an array of values. */
    public void writeTo(JsonGenerator json) throws IOException {
        json.writeStartObject();
        for (Map.Entry<String, List<String>> field : fields.entrySet()) {
            List<String> values = field.getValue();
            json.writeFieldName(field.getKey());
            if (values.size() == 1) {
                json.writeString(values.get(0));
            } else {
                json.writeArray(values.toArray(String[]::new), 0, values.size());
            }
        }
        json.writeEndObject();
    }

    private static @Nullable Form parse(String text, Function<String, @Nullable String> decoder) {
        String[] pairs = text.split("&", MAX_FIELDS + 1);
        if (pairs.length > MAX_FIELDS) {
            return null;
        }
        Form form = new Form(new LinkedHashMap<>());
        for (String pair : pairs) {
            if (pair.isEmpty()) {
                continue;
            }
            int equals = pair.indexOf('=');
            String name = decoder.apply(equals < 0 ? pair : pair.substring(0, equals));
            String value = decoder.apply(equals < 0 ? "" : pair.substring(equals + 1));
            if (name == null || value == null) {
                return null;
            }
            form.add(name, value);
        }
        return form;
    }

    void add(String name, String value) {
        fields.computeIfAbsent(name, first -> new ArrayList<>(1)).add(value);
    }

    public static String decodeOrKeep(String part) {
        return Objects.requireNonNullElse(decode(escapePercents(part)), part);
    }

    /** Goes by way of bytes, since the JDK's decoder silently replaces whatever is not UTF-8. */
    public static @Nullable String decode(String part) {
        try {
            byte[] bytes = bytesOf(part);
            return Json.isUtf8(bytes) ? new String(bytes, UTF_8) : null;
        } catch (IllegalArgumentException brokenEscape) {
            return null;
        }
    }

    private static byte[] bytesOf(String part) {
        return URLDecoder.decode(part, ISO_8859_1).getBytes(ISO_8859_1);
    }

    private static String escapePercents(String part) {
        return BARE_PERCENT.matcher(part).replaceAll("%25");
    }
}
