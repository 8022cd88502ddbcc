package dev.forebay.config.sender;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a signature covers, such as <code>v0:{timestamp}:{body}</code>. */
public record SignedText(List<Part> parts) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]*)}");

    public enum Kind {
        TEXT,
        BODY,
        TIMESTAMP,
        URL,
        HEADER
    }

    /** The values are the one literal text, or the header's names. */
    public record Part(Kind kind, List<String> values) {}

    /** Throws an {@link IllegalArgumentException} that says what is wrong. */
    static SignedText parse(String template) {
        List<Part> parts = new ArrayList<>();
        Matcher placeholder = PLACEHOLDER.matcher(template);
        int end = 0;
        while (placeholder.find()) {
            addText(parts, template.substring(end, placeholder.start()));
            parts.add(named(placeholder.group(1)));
            end = placeholder.end();
        }
        addText(parts, template.substring(end));
        return new SignedText(List.copyOf(parts));
    }

    public boolean has(Kind kind) {
        return parts.stream().anyMatch(part -> part.kind() == kind);
    }

    private static void addText(List<Part> parts, String text) {
        if (!text.isEmpty()) {
            parts.add(new Part(Kind.TEXT, List.of(text)));
        }
    }

    private static Part named(String name) {
        if (name.matches("header:[\\w.-]+(\\|[\\w.-]+)*")) {
            String names = name.substring("header:".length()).toLowerCase(Locale.ROOT);
            return new Part(Kind.HEADER, List.of(names.split("\\|", -1)));
        }
        return switch (name) {
            case "body" -> new Part(Kind.BODY, List.of());
            case "timestamp" -> new Part(Kind.TIMESTAMP, List.of());
            case "url" -> new Part(Kind.URL, List.of());
            default ->
                throw new IllegalArgumentException(
                        "has {" + name + "}; the placeholders are {body}, {timestamp}, {url} and {header:NAME}");
        };
    }
}
