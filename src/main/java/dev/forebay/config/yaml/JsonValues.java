package dev.forebay.config.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Turns settings into JSON. */
public final class JsonValues {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Pattern NUMBER = Pattern.compile("-?[0-9]+(\\.[0-9]+)?");
    private static final Pattern TEXT_OPTION = Pattern.compile("\\.(jobId|id|type|metadata)$");
    private static final Pattern BUILT_IN_BACKOFF = Pattern.compile("(?i)fixed|exponential");

    private JsonValues() {}

    /** A job option has the type that its name calls for, with or without quotes. */
    public static JsonNode ofJobOption(Setting at) {
        return tree(at, 0, JsonValues::asOption);
    }

    static JsonNode of(Setting at) {
        return tree(at, 0, JsonValues::asTyped);
    }

    private static JsonNode tree(Setting at, int depth, Function<Setting, JsonNode> single) {
        if (!at.isMapping() && !at.isList()) {
            return single.apply(at);
        }
        if (depth == Setting.MAX_DEPTH) {
            at.reject("is nested more than " + Setting.MAX_DEPTH + " deep");
            return JSON.nullNode();
        }
        if (at.isList()) {
            ArrayNode array = JSON.arrayNode();
            at.items().forEach(item -> array.add(tree(item, depth + 1, single)));
            return array;
        }
        ObjectNode object = JSON.objectNode();
        at.entries().forEach((key, entry) -> object.set(key, tree(entry, depth + 1, single)));
        return object;
    }

    private static JsonNode asTyped(Setting at) {
        if (!at.isPresent()) {
            return JSON.nullNode();
        }
        String text = at.textOrEmpty();
        if (!at.typed().isUnquoted() && !at.typed().text().contains("${")) {
            return JSON.textNode(text);
        }
        if (text.matches("(?i)true|false")) {
            return JSON.booleanNode(Boolean.parseBoolean(text));
        }
        return NUMBER.matcher(text).matches() ? JSON.numberNode(new BigDecimal(text)) : JSON.textNode(text);
    }

    private static JsonNode asOption(Setting at) {
        Slips.inAnyValue(at);
        if (!at.isPresent()) {
            return JSON.nullNode();
        }
        String text = at.textOrEmpty();
        if (at.path().endsWith(".type") && BUILT_IN_BACKOFF.matcher(text).matches()) {
            return JSON.textNode(text.toLowerCase(Locale.ROOT));
        }
        if (TEXT_OPTION.matcher(at.path()).find()) {
            return JSON.textNode(text);
        }
        if (at.isOn() || at.isOff()) {
            return JSON.booleanNode(at.isOn());
        }
        String number = Units.plain(text);
        return NUMBER.matcher(number).matches() ? JSON.numberNode(new BigDecimal(number)) : JSON.textNode(text);
    }
}
