package dev.forebay.config.sender;

import java.util.List;
import java.util.Map;

/** Where a sender states an attribute of an event. Looking one up runs no expression. */
public sealed interface Field {
    Field NONE = firstOf();

    /** In a path, the first member that is an object. */
    String ANY_OBJECT = "*";

    record Header(List<String> names) implements Field {}

    /** A scalar, by its path from the event: the body, or one item of a batch. */
    record Body(List<String> path) implements Field {}

    /** The name of the first member that is an object. */
    record ObjectName() implements Field {}

    /** A CloudEvents attribute, which the content type puts in the body or in a header. */
    record Attribute(String name) implements Field {}

    /** A code, replaced by its name. */
    record Coded(Field code, Map<String, String> names) implements Field {}

    record FirstOf(List<Field> choices) implements Field {}

    static Field header(String... names) {
        return new Header(List.of(names));
    }

    static Field body(String... path) {
        return new Body(List.of(path));
    }

    static Field firstOf(Field... choices) {
        return new FirstOf(List.of(choices));
    }
}
