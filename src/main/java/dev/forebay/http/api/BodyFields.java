package dev.forebay.http.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Units;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of a small JSON object in a request. Each reader throws a {@link Problem} that names the one at fault. */
public final class BodyFields {
    public static final int MAX_SIZE = 64 << 10;

    private final JsonNode object;
    private final JsonSpan asSent;

    /** No body counts as an object without fields. A misspelt field would be ignored, so it is refused. */
    public BodyFields(byte[] body, String... allowed) {
        byte[] text = Json.withoutByteOrderMark(body);
        if (text.length > 0 && !(Json.isUtf8(text) && Json.isValue(text))) {
            throw new Problem(Problem.Code.INVALID_JSON, "The body is not one JSON value in UTF-8");
        }
        JsonNode given = text.length == 0 ? Json.object() : checked(() -> Json.exactTree(text));
        if (!Json.isMap(given)) {
            throw invalid("", "must be an object");
        }
        asSent = JsonSpan.of(text);
        object = given.isObject() ? given : Json.object();
        object.fieldNames().forEachRemaining(name -> {
            if (!List.of(allowed).contains(name)) {
                throw invalid(Texts.mend(name, 100), Query.notAmong("field", allowed));
            }
        });
    }

    /** Turns an {@link InvalidField} into a {@link Problem}. */
    public static <T> T checked(Supplier<T> read) {
        try {
            return read.get();
        } catch (InvalidField fault) {
            throw Problem.at(Problem.Code.BAD_REQUEST, fault);
        }
    }

    void forEach(BiConsumer<String, JsonNode> field) {
        object.forEachEntry(field);
    }

    /** A field whose bytes are to be passed on. A null counts as absent. */
    public JsonSpan raw(String name) {
        return has(name) ? asSent.get(name) : JsonSpan.of(null);
    }

    public ObjectNode only(String... names) {
        return object.<ObjectNode>deepCopy().retain(names);
    }

    public String text(String name, int maxLength) {
        return requireNonNull(require(name).optionalText(name, maxLength));
    }

    public @Nullable String optionalText(String name, int maxLength) {
        if (!has(name)) {
            return null;
        }
        String text = object.get(name).textValue();
        String flaw = text == null ? "must be a string" : Texts.flaw(text, maxLength);
        if (flaw != null) {
            throw invalid(name, flaw);
        }
        return text;
    }

    /** For text that must not fail its request, such as an error's message. Empty if it is absent. */
    public String mended(String name, int maxLength) {
        JsonNode value = object.path(name);
        return Texts.mend(value.isContainerNode() ? value.toString() : value.asText(""), maxLength);
    }

    public boolean has(String name) {
        return object.hasNonNull(name);
    }

    public BodyFields require(String name) {
        if (!has(name)) {
            throw invalid(name, "is required");
        }
        return this;
    }

    public long number(String name, long fallback, long min, long max) {
        if (!has(name)) {
            return fallback;
        }
        JsonNode value = object.get(name);
        if (!isLong(value) || value.asLong() < min || value.asLong() > max) {
            throw invalid(name, "must be a whole number from " + min + " to " + max);
        }
        return value.asLong();
    }

    public boolean flag(String name) {
        if (has(name) && !object.get(name).isBoolean()) {
            throw invalid(name, "must be true or false");
        }
        return object.path(name).asBoolean();
    }

    public List<String> texts(String name, int most, Pattern form, String what) {
        JsonNode list = object.path(name);
        if (!list.isArray() || list.size() > most) {
            throw invalid(name, "must be an array of up to " + most + " strings");
        }
        for (int i = 0; i < list.size(); i++) {
            if (!form.matcher(list.get(i).asText()).matches()) {
                throw invalid(name + "[" + i + "]", "is not " + what);
            }
        }
        return list.valueStream().map(JsonNode::asText).toList();
    }

    /** Text with a unit, as in the configuration, or a number of milliseconds, as in a job's options. */
    public Duration duration(String name, Duration fallback, Duration min, Duration max) {
        if (!has(name)) {
            return fallback;
        }
        JsonNode given = object.get(name);
        long millis = isLong(given) ? given.asLong() : Units.millis(given.asText());
        if (millis < min.toMillis() || millis > max.toMillis()) {
            throw invalid(
                    name, "must be a duration such as 30s, from " + Units.describe(min) + " to " + Units.describe(max));
        }
        return Duration.ofMillis(millis);
    }

    private static boolean isLong(JsonNode value) {
        return value.canConvertToExactIntegral() && value.canConvertToLong();
    }

    public static Problem invalid(String name, String flaw) {
        return Problem.at(Problem.Code.BAD_REQUEST, new InvalidField(name, flaw));
    }
}
