package dev.forebay.config.yaml;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** The keys under one setting. A key that nothing asks for is unknown. */
final class Entries {
    private final Setting owner;
    private final Findings findings;
    private final Map<String, Setting> byKey = new LinkedHashMap<>();
    private final Set<String> askedKeys = new TreeSet<>();

    /** The column of each key that stands alone between commas, with no colon after it. */
    private final Map<String, Integer> bareKeys = new HashMap<>();

    Entries(Setting owner, Findings findings) {
        this.owner = owner;
        this.findings = findings;
        Typed typed = owner.typed();
        if (typed.node() instanceof MappingNode mapping) {
            mapping.getValue().forEach(pair -> add(typed.at(pair.getKeyNode()), pair.getValueNode()));
        } else if (owner.isPresent()) {
            String advice = typed.text().contains(":") ? ", with a space after each colon" : "";
            owner.reject("must be a mapping of keys to values" + advice);
        }
    }

    Map<String, Setting> all() {
        return byKey;
    }

    Setting get(String key) {
        askedKeys.add(key);
        Setting entry = byKey.get(key);
        if (entry == null) {
            return owner.child(pathOf(key), owner.line(), null);
        }
        Slips.inAnyValue(entry);
        return entry;
    }

    void rejectUnknownKeys() {
        byKey.forEach((key, entry) -> {
            if (!askedKeys.isEmpty() && !askedKeys.contains(key)) {
                rejectUnknown(key, entry);
            }
        });
    }

    private void rejectUnknown(String key, Setting entry) {
        Integer column = bareKeys.get(key);
        if (column == null) {
            entry.reject("is not a known key; the keys here are " + String.join(", ", askedKeys));
            return;
        }
        // It goes unnamed, since it may be the rest of a secret that has a comma.
        findings.forget(entry.path());
        findings.reject(
                owner.path(),
                entry.line(),
                "has no known key at column " + column
                        + "; inside { }, write a list as [a, b], and put a value that has a comma in quotes");
    }

    private void add(Typed key, Node value) {
        String text = key.node() instanceof ScalarNode ? key.text() : "?";
        boolean isBare = value.getTag().equals(Tag.NULL) && key.isUnquoted() && key.lacksColon();
        // YAML takes `attempts:3` for one key, which can only be meant as a key and its value.
        int colon = isBare ? text.indexOf(':') : -1;
        String name = colon < 0 ? text : text.substring(0, colon);
        Node meant = colon < 0
                ? value
                : new ScalarNode(
                        Tag.STR,
                        text.substring(colon + 1),
                        value.getStartMark(),
                        value.getEndMark(),
                        ScalarStyle.PLAIN);
        Setting entry = owner.child(pathOf(name), key.line(), meant);
        Slips.rejectIfPasted(entry, key);
        if (colon >= 0) {
            entry.warn("is read as if its colon had a space after it, which other programs will need");
        }
        if (isBare) {
            bareKeys.put(name, key.column());
            if (name.matches("[0-9]{3}")) {
                owner.warn("has a number that a comma cuts in two; write 1000 for 1,000");
            }
        }
        if (byKey.putIfAbsent(name, entry) != null) {
            entry.reject("appears twice");
        }
    }

    private String pathOf(String key) {
        return owner.path().isEmpty() ? key : owner.path() + "." + key;
    }
}
