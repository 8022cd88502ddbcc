package dev.forebay.config.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Labelled;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One place in the file, whether or not anything stands there. A faulty value is noted and its default returned, so
 * that reading goes on and finds every mistake.
 */
public final class Setting {
    /** An alias can make a value contain itself. */
    public static final int MAX_DEPTH = 8;

    private final String path;
    private final int line;
    private final Typed typed;
    private final @Nullable Node node;
    private final Placeholders placeholders;
    private final Findings findings;

    private final List<String> namedFiles = new ArrayList<>();
    private @Nullable Entries entries;
    private @Nullable List<Setting> items;

    private Setting(String path, int line, Typed typed, Placeholders placeholders, Findings findings) {
        this.path = path;
        this.line = line;
        this.typed = typed;
        Node given = typed.node();
        this.node = given == null || given.getTag().equals(Tag.NULL) ? null : given;
        this.placeholders = placeholders;
        this.findings = findings;
    }

    static Setting root(Typed document, Placeholders placeholders) {
        return new Setting("", 1, document, placeholders, new Findings());
    }

    public String path() {
        return path;
    }

    public boolean isPresent() {
        return node != null;
    }

    public boolean isMapping() {
        return node instanceof MappingNode;
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    /** Whether one of the keywords stands in place of a value, in any letter case. */
    public boolean is(String... keywords) {
        return node instanceof ScalarNode && Stream.of(keywords).anyMatch(textOrEmpty()::equalsIgnoreCase);
    }

    public boolean isOn() {
        return is("true", "yes", "on");
    }

    public boolean isOff() {
        return is("false", "no", "off");
    }

    public void require() {
        if (node == null) {
            reject("is required");
        }
    }

    /** Names the keyword, of which the message about a faulty amount says nothing. */
    public void requireAmountOr(String keyword, String amount) {
        if (!is(keyword) && !text("0").matches("[0-9.].*")) {
            reject("must be " + keyword + ", or " + amount);
        }
    }

    public void reject(String flaw) {
        rejectPart("", flaw);
    }

    public void rejectPart(String suffix, String flaw) {
        findings.reject(path + suffix, line, flaw);
    }

    /** For a value that is valid, but hardly what was meant. */
    public void warn(String doubt) {
        findings.warn(path, doubt);
    }

    /** Those of the whole file so far, each with its path. */
    public List<String> warnings() {
        return findings.warnings();
    }

    public Setting get(String key) {
        return keys().get(key);
    }

    public Map<String, Setting> entries() {
        return keys().all();
    }

    /** A single value counts as a list of one. */
    public List<Setting> items() {
        if (items == null) {
            items = new ArrayList<>();
            List<Node> nodes =
                    node instanceof SequenceNode list ? list.getValue() : node == null ? List.of() : List.of(node);
            for (Node item : nodes) {
                items.add(child(path + "[" + items.size() + "]", typed.at(item).line(), item));
            }
        }
        return items;
    }

    /** The items of a list of names, patterns or addresses. */
    public List<Setting> names() {
        items().forEach(item -> Slips.inListedName(this, item));
        return items();
    }

    public String textOrEmpty() {
        if (node instanceof ScalarNode scalar && node.getTag().startsWith(Tag.PREFIX)) {
            Slips.rejectIfPasted(this, typed);
            try {
                return placeholders.expand(scalar.getValue()).strip();
            } catch (IllegalArgumentException e) {
                reject(String.valueOf(e.getMessage()));
            }
        } else if (node != null) {
            reject(node instanceof ScalarNode ? "starts with '!', so it must be in quotes" : "must be a single value");
        }
        return "";
    }

    public @Nullable String optionalText() {
        String text = textOrEmpty();
        if (text.isEmpty() && node != null) {
            reject("must not be empty");
        }
        return text.isEmpty() ? null : text;
    }

    public String text(String fallback) {
        return Objects.requireNonNullElse(optionalText(), fallback);
    }

    public String requiredText() {
        require();
        return text("");
    }

    /** A relative path starts at the configuration file's folder. */
    public Path requiredPath() {
        String text = requiredText();
        if (text.startsWith("~") || text.startsWith("$")) {
            reject("is not read by a shell; write a variable as in \"${HOME}/forebay\"");
        }
        try {
            return placeholders.resolve(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            reject("is not a path: " + e.getReason());
            return Path.of("");
        }
    }

    /** The text of a file that this setting names, or null if it cannot be read. */
    public @Nullable String contentOf(String file) {
        try {
            String content = placeholders.contentOf(file);
            namedFiles.add(content);
            return content;
        } catch (IllegalArgumentException e) {
            reject(String.valueOf(e.getMessage()));
            return null;
        }
    }

    public List<Secret> secrets() {
        if (items().isEmpty()) {
            if (!isList()) {
                Slips.inSecret(this);
            }
            reject("must list at least one value");
        }
        items().forEach(item -> Slips.inListedSecret(this, item));
        return items().stream().map(item -> new Secret(item.requiredText())).toList();
    }

    /** Null if there is none, or it is empty. */
    public @Nullable Secret optionalSecret() {
        Slips.inSecret(this);
        return textOrEmpty().isEmpty() ? null : new Secret(textOrEmpty());
    }

    /** A URL that may contain a password. */
    public String url(String fallback) {
        Slips.inUrl(this);
        return text(fallback);
    }

    public boolean flag(boolean fallback) {
        if (optionalText() != null && !isOn() && !isOff()) {
            reject("must be true or false");
        }
        return isPresent() ? isOn() : fallback;
    }

    public <E extends Enum<E> & Labelled> E choice(Class<E> type, E fallback) {
        return choice(List.of(type.getEnumConstants()), fallback);
    }

    public <T extends Labelled> T choice(List<T> choices, T fallback) {
        String text = text(fallback.label());
        for (T choice : choices) {
            if (choice.label().equalsIgnoreCase(text)) {
                return choice;
            }
        }
        reject("must be one of " + choices.stream().map(Labelled::label).collect(Collectors.joining(", ")));
        return fallback;
    }

    public long number(long fallback, long min, long max) {
        String range = max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
        return amount(Map.of("", 1L), fallback, min, max, "a whole number " + range);
    }

    public Duration duration(Duration fallback, Duration min, Duration max) {
        Slips.inDuration(this);
        String expected = "a duration with one unit (ms, s, m, h, d or w), such as 90m, from " + Units.describe(min)
                + " to " + Units.describe(max);
        return Duration.ofMillis(amount(Units.MILLIS, fallback.toMillis(), min.toMillis(), max.toMillis(), expected));
    }

    public long size(long fallback, long max) {
        String limit = max == Long.MAX_VALUE ? "" : ", up to " + Units.describeBytes(max);
        return amount(Units.BYTES, fallback, 1, max, "a size such as 512KB or 5MB" + limit);
    }

    public int percent(int fallback, int max) {
        return (int) amount(Units.PERCENT, fallback, 1, max, "a whole percentage from 1% to " + max + "%");
    }

    /** The value as JSON. A placeholder has to be quoted inside braces, so what it yields is typed by its look. */
    public JsonNode json() {
        return JsonValues.of(this);
    }

    /** Each single value from here down, by path, with the text of any file that it names. For a sound file only. */
    public void listValues(Map<String, String> into) {
        if (node instanceof ScalarNode) {
            into.put(path, textOrEmpty() + String.join("", new TreeSet<>(namedFiles)));
        } else {
            readChildren().forEach(child -> child.listValues(into));
        }
    }

    /** For the root, once all is read. Throws a {@link ConfigException} if there has been any mistake. */
    public void finish() {
        rejectUnknownKeys();
        findings.throwAnyMistakes();
    }

    Typed typed() {
        return typed;
    }

    Placeholders placeholders() {
        return placeholders;
    }

    int line() {
        return line;
    }

    Setting child(String path, int line, @Nullable Node node) {
        return new Setting(path, line, typed.at(node), placeholders, findings);
    }

    private Entries keys() {
        if (entries == null) {
            entries = new Entries(this, findings);
        }
        return entries;
    }

    private Collection<Setting> readChildren() {
        return entries != null ? entries.all().values() : Objects.requireNonNullElse(items, List.of());
    }

    private void rejectUnknownKeys() {
        if (entries != null) {
            entries.rejectUnknownKeys();
        }
        readChildren().forEach(Setting::rejectUnknownKeys);
    }

    private long amount(Map<String, Long> units, long fallback, long min, long max, String expected) {
        String text = optionalText();
        if (text == null) {
            return fallback;
        }
        long amount = Units.parse(Units.plain(text), units);
        if (amount < min || amount > max) {
            reject("must be " + expected);
            return fallback;
        }
        return amount;
    }
}
