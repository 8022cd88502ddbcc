package dev.forebay.config.yaml;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;

/**
 * How a key or a value stands in the file. YAML drops what it takes for syntax, though it may be meant as text.
 *
 * @param node null if the file has nothing at this place
 */
record Typed(@Nullable Node node, String file) {
    /** What text copied from a page or a word processor brings along. YAML takes it for part of the value. */
    private static final Pattern PASTED = Pattern.compile("(?s)[\u00A0“”„‘’].*|.*:\u00A0.*|.*\u00A0");

    private static final Pattern TIGHT_COMMENT = Pattern.compile("[ \t]*#([^\\s#].*|#+[^\\s#].*)");
    private static final Pattern COLON = Pattern.compile("\\s*:");

    Typed at(@Nullable Node other) {
        return new Typed(other, file);
    }

    /** With its placeholders, and empty unless it is a single value. */
    String text() {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }

    int line() {
        return node == null ? 1 : node.getStartMark().getLine() + 1;
    }

    int column() {
        return node == null ? 1 : node.getStartMark().getColumn() + 1;
    }

    boolean isUnquoted() {
        return node instanceof ScalarNode scalar && scalar.isPlain();
    }

    boolean isPasted() {
        return isUnquoted() && PASTED.matcher(text()).matches();
    }

    /** For a key. Inside braces YAML takes any text between commas for one. */
    boolean lacksColon() {
        return node != null && !after(COLON).lookingAt();
    }

    /** A comment with no space after its {@code #}, which may be the rest of an unquoted value. Empty if none. */
    String tightComment() {
        if (!isUnquoted() || text().endsWith("}")) {
            return "";
        }
        Matcher comment = after(TIGHT_COMMENT);
        return comment.lookingAt() ? comment.group(1).strip() : "";
    }

    /** Whether it starts with an {@code &} that no alias refers to. */
    boolean hasIdleAnchor() {
        return node != null && node.getAnchor() != null && !file.contains("*" + node.getAnchor());
    }

    private Matcher after(Pattern pattern) {
        int end =
                node == null ? 0 : file.offsetByCodePoints(0, node.getEndMark().getIndex());
        return pattern.matcher(file).region(end, file.length());
    }
}
