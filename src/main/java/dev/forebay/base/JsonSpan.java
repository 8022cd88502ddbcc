package dev.forebay.base;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A value within valid JSON, known by its place, so that its bytes can be passed on untouched. It is read a level at a
 * time, on demand, and by one thread.
 */
public final class JsonSpan {
    /** An object or array with more members is not looked into. */
    public static final int MAX_MEMBERS = 10_000;

    private static final byte[] NOTHING = {};

    private final byte[] json;
    private final int nameStart;
    private final int start;
    private final int end;
    private @Nullable Map<String, JsonSpan> members;
    private boolean isTooWide;
    private @Nullable JsonSpan underneath;

    private JsonSpan(byte[] json, int nameStart, int start, int end) {
        this.json = json;
        this.nameStart = nameStart;
        this.start = start;
        this.end = end;
    }

    /** Null gives a value that is absent, as is everything in it. */
    public static JsonSpan of(byte @Nullable [] json) {
        byte[] text = json == null ? NOTHING : json;
        return new JsonSpan(text, 0, 0, text.length);
    }

    /** Lets {@link #get} find the fields of another object where this one has none. Gives this value. */
    public JsonSpan over(byte @Nullable [] other) {
        underneath = other == null ? null : of(other);
        return this;
    }

    public boolean isAbsent() {
        return start == end;
    }

    public boolean isObject() {
        return firstByte() == '{';
    }

    public boolean isArray() {
        return firstByte() == '[';
    }

    /** Whether it has too many members to be looked into. */
    public boolean isTooWide() {
        return ((isObject() || isArray()) && members().isEmpty() && isTooWide)
                || (underneath != null && underneath.isTooWide());
    }

    /** Of a repeated name the last counts, as it does for a worker. */
    public Map<String, JsonSpan> fields() {
        return isObject() ? members() : Map.of();
    }

    public JsonSpan get(String name) {
        JsonSpan field = fields().get(name);
        return field != null ? field : underneath != null ? underneath.get(name) : of(null);
    }

    /** A field by its name, or an item by its index. */
    public JsonSpan member(String step) {
        return isArray() ? members().getOrDefault(step, of(null)) : get(step);
    }

    public JsonSpan at(List<String> path) {
        JsonSpan at = this;
        for (String step : path) {
            at = at.member(step);
        }
        return at;
    }

    public List<JsonSpan> items() {
        return isArray() ? List.copyOf(members().values()) : List.of();
    }

    /** A string's value, or a number or boolean as it was written. Null for anything else. */
    public @Nullable String text() {
        if (isAbsent() || isObject() || isArray()) {
            return null;
        }
        try (JsonParser parser = Json.parser(bytes())) {
            return parser.nextToken() == JsonToken.VALUE_NULL ? null : parser.getText();
        } catch (IOException tooLong) {
            return null;
        }
    }

    /** As {@link #text}, but at any length, and empty for anything else. */
    public String wholeText() {
        try (JsonParser parser = Json.parserOfAccepted(bytes())) {
            parser.nextToken();
            return parser.getValueAsString("");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] bytes() {
        return end - start == json.length ? json : Arrays.copyOfRange(json, start, end);
    }

    /** This object, with each named field made an array of the one item given, and without the dropped fields. */
    public byte[] pruned(Map<String, byte[]> onlyItems, Set<String> dropped) {
        ByteArrayOutputStream object = new ByteArrayOutputStream();
        object.write('{');
        fields().forEach((name, field) -> {
            byte[] item = onlyItems.get(name);
            if (item != null || !dropped.contains(name)) {
                if (object.size() > 1) {
                    object.write(',');
                }
                object.write(json, field.nameStart, (item == null ? field.end : field.start) - field.nameStart);
                object.writeBytes(item == null ? NOTHING : arrayOf(item));
            }
        });
        object.write('}');
        return object.toByteArray();
    }

    /** This value, with other bytes in place of a value within it. */
    public byte[] replacing(JsonSpan inner, byte[] value) {
        return ByteBuffer.allocate(end - start - (inner.end - inner.start) + value.length)
                .put(json, start, inner.start - start)
                .put(value)
                .put(json, inner.end, end - inner.end)
                .array();
    }

    public static byte[] arrayOf(byte[] item) {
        return ByteBuffer.allocate(item.length + 2)
                .put((byte) '[')
                .put(item)
                .put((byte) ']')
                .array();
    }

    private int firstByte() {
        for (int at = start; at < end; at++) {
            if (json[at] > ' ') {
                return json[at];
            }
        }
        return -1;
    }

    private Map<String, JsonSpan> members() {
        if (members == null) {
            members = readMembers();
        }
        return members;
    }

    /** An array's are named by their index. */
    private Map<String, JsonSpan> readMembers() {
        Map<String, JsonSpan> found = new LinkedHashMap<>();
        try (JsonParser parser = Json.parserOfAccepted(bytes())) {
            parser.nextToken();
            while (!parser.nextToken().isStructEnd()) {
                int nameAt = tokenStart(parser);
                String name = Integer.toString(found.size());
                if (parser.hasToken(JsonToken.FIELD_NAME)) {
                    name = parser.currentName();
                    parser.nextToken();
                }
                int valueAt = tokenStart(parser);
                parser.skipChildren().finishToken();
                int valueEnd = start + (int) parser.currentLocation().getByteOffset();
                found.put(name, new JsonSpan(json, nameAt, valueAt, valueEnd));
                if (found.size() > MAX_MEMBERS) {
                    isTooWide = true;
                    return Map.of();
                }
            }
            return found;
        } catch (IOException beyondTheParsersLimits) {
            return Map.of();
        }
    }

    private int tokenStart(JsonParser parser) {
        return start + (int) parser.currentTokenLocation().getByteOffset();
    }
}
