package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.forebay.base.Json;
import dev.forebay.jq.Budget.Frame;
import java.util.List;
import java.util.Map;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Output;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import org.jspecify.annotations.Nullable;

/** jq's searches for a regular expression, on RE2/J. The library's own engine backtracks and cannot be stopped. */
final class Regexes {
    static final Map<String, Function> FUNCTIONS = Map.of(
            "test/2", searching((search, scope, arguments) -> BooleanNode.valueOf(search.next())),
            "_matches/2", searching((search, scope, arguments) -> search.matches()),
            "_replace/3", searching((search, scope, arguments) -> search.replace(scope, arguments.get(2))));

    /** A replacement can start another search while this one's pattern is still held. */
    private static final int PER_PATTERN = 4 << 20;

    private final Budget budget = Budget.current();
    private final Frame frame;
    private final String text;
    private final String flags;
    private final Matcher matcher;
    private final @Nullable String[] names;
    private boolean found;

    private Regexes(JsonNode text, JsonNode source, JsonNode flags, Frame frame) throws JsonQueryException {
        if (!text.isTextual() || !source.isTextual() || !(flags.isTextual() || flags.isNull())) {
            throw new JsonQueryException("a regular expression, its flags and its input must be strings");
        }
        this.frame = frame;
        this.text = text.textValue();
        this.flags = flags.asText("");
        Pattern pattern = Patterns.compile(source.textValue(), this.flags);
        matcher = pattern.matcher(new TimedText(this.text, budget));
        names = new String[pattern.groupCount() + 1];
        pattern.namedGroups().forEach((name, group) -> names[group] = name);
    }

    private interface Use {
        JsonNode of(Regexes search, Scope scope, List<Expression> arguments) throws JsonQueryException;
    }

    /** The first two arguments are the pattern and the flags. */
    private static Function searching(Use use) {
        return (scope, arguments, in, path, output, version) -> {
            Output withFlags = flags -> arguments.get(0).apply(scope, in, source -> {
                JsonNode result;
                try (Frame frame = Budget.current().enter()) {
                    result = use.of(new Regexes(in, source, flags, frame), scope, arguments);
                }
                output.emit(result, null);
            });
            arguments.get(1).apply(scope, in, withFlags);
        };
    }

    private boolean next() {
        if (found && !flags.contains("g")) {
            return false;
        }
        do {
            budget.step();
            found = matcher.find();
        } while (found && matcher.start() == matcher.end() && (flags.contains("n") || splitsPair(matcher.start())));
        return found;
    }

    /** After an empty match RE2/J moves on by one char, which may be half of a character. */
    private boolean splitsPair(int at) {
        return at > 0 && Character.isSupplementaryCodePoint(text.codePointAt(at - 1));
    }

    private JsonNode matches() {
        int at = 0;
        int offset = 0;
        while (next()) {
            offset += text.codePointCount(at, matcher.start());
            at = matcher.start();
            ObjectNode match = describe(0, offset);
            ArrayNode captures = match.putArray("captures");
            for (int group = 1; group < names.length; group++) {
                captures.add(describe(group, offset).put("name", names[group]));
            }
            frame.keep(budget.bounded(match));
        }
        return frame.kept;
    }

    /** jq counts code points. */
    private ObjectNode describe(int group, int offsetOfMatch) {
        String part = group(group);
        return Json.object()
                .put(
                        "offset",
                        part == null ? -1 : offsetOfMatch + text.codePointCount(matcher.start(), matcher.start(group)))
                .put("length", part == null ? 0 : part.codePointCount(0, part.length()))
                .put("string", part);
    }

    /** Nested groups each copy the text. */
    private @Nullable String group(int group) {
        budget.reserve((double) Sizes.PER_CHAR * names.length * (matcher.end(group) - matcher.start(group)));
        return matcher.group(group);
    }

    private JsonNode replace(Scope scope, Expression replacement) throws JsonQueryException {
        StringBuilder result = new StringBuilder();
        int at = 0;
        while (next()) {
            ObjectNode captures = Json.object();
            for (int group = 1; group < names.length; group++) {
                if (names[group] != null) {
                    captures.put(names[group], group(group));
                }
            }
            result.append(text, at, matcher.start());
            at = matcher.end();
            frame.charge(PER_PATTERN + 2L * Sizes.PER_CHAR * result.length() - frame.charged);
            replacement.apply(scope, frame.track(budget.bounded(captures)), part -> {
                if (!part.isTextual() && !part.isNull()) {
                    throw new JsonQueryException("a replacement must be a string");
                }
                frame.charge(2L * Sizes.PER_CHAR * part.asText("").length());
                result.append(part.asText(""));
            });
        }
        return TextNode.valueOf(result.append(text, at, text.length()).toString());
    }

    /** A search takes the text's length times the pattern's, so it checks the time as it reads. */
    private record TimedText(String text, Budget budget) implements CharSequence {
        @Override
        public char charAt(int index) {
            budget.step();
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
