package dev.forebay.config.sender;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.config.yaml.Setting;
import dev.forebay.jq.Jq;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compiles the jq expressions in the configuration. */
public final class Expressions {
    private Expressions() {}

    /** Null if there is none, or it is faulty. */
    public static @Nullable Jq read(Setting at) {
        return compile(at, at.optionalText());
    }

    /** For an expression that builds an object. Without quotes YAML takes that for a mapping, which means the same. */
    public static @Nullable Jq readObject(Setting at) {
        return at.isMapping() ? compile(at, textOf(at, 0)) : read(at);
    }

    private static String textOf(Setting at, int depth) {
        if (!at.isMapping() || depth == Setting.MAX_DEPTH) {
            return "(" + at.requiredText() + "\n)";
        }
        return at.entries().entrySet().stream()
                .map(entry -> TextNode.valueOf(entry.getKey()) + ": " + textOf(entry.getValue(), depth + 1))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private static @Nullable Jq compile(Setting at, @Nullable String text) {
        try {
            return text == null ? null : Jq.compile(text);
        } catch (IllegalArgumentException faulty) {
            at.reject(String.valueOf(faulty.getMessage()));
            return null;
        }
    }
}
