package dev.forebay.config.sender;

import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.yaml.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a part of a request must be.
 *
 * @param label names that part, for a message
 * @param expected any one of these, in which {@code *} stands for any text; none if the part must be absent
 */
public record Condition(String label, Value actual, Value expected) {
    /** Takes a mapping whose keys are placeholders without their braces. */
    static List<Condition> readAll(Setting at, Kind... allowed) {
        List<Condition> conditions = new ArrayList<>();
        at.entries()
                .forEach((placeholder, given) -> conditions.add(new Condition(
                        placeholder.replaceFirst("^(\\.|query:|header:)", ""),
                        Value.parse(given, "{" + placeholder + "}"),
                        new Value(given.items().stream()
                                .flatMap(item -> Value.parse(given, item.requiredText(), allowed).choices().stream())
                                .toList()))));
        return List.copyOf(conditions);
    }

    static Stream<String> settingsIn(List<Condition> conditions) {
        return conditions.stream().flatMap(condition -> condition.expected.namesOf(Kind.SETTING).stream());
    }
}
