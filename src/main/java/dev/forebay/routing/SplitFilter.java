package dev.forebay.routing;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.re2j.Pattern;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Texts;
import dev.forebay.config.Filter;
import dev.forebay.jq.Jq;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads a split's conditions, which come from a request and are stored as JSON. */
public final class SplitFilter {
    private SplitFilter() {}

    /** Compiling can be slow, so this is not for an event loop. Throws {@link InvalidField}. */
    public static Filter parse(JsonNode split, boolean isMirror) {
        JsonNode given = split.path("match");
        if (!given.isObject() && !given.isMissingNode() && !given.isNull()) {
            throw new InvalidField("match", "must be an object of fields and their regular expressions");
        }
        Map<String, Pattern> match = new LinkedHashMap<>();
        given.forEachEntry((field, text) ->
                match.put(field, compile("match." + Texts.mend(field, 100), text, Filter::regex)));
        Jq when = split.hasNonNull("when") ? compile("when", split.get("when"), Jq::compile) : null;
        if (match.isEmpty() && when == null && !isMirror) {
            throw new InvalidField("match", "or when is required, so that a split takes all jobs only on purpose");
        }
        return new Filter(List.of(), match, when);
    }

    private static <T> T compile(String field, JsonNode text, Function<String, T> compiler) {
        if (!text.isTextual()) {
            throw new InvalidField(field, "must be a string");
        }
        try {
            return compiler.apply(text.textValue());
        } catch (IllegalArgumentException faulty) {
            throw new InvalidField(field, String.valueOf(faulty.getMessage()));
        }
    }
}
