package dev.forebay.config.sender;

import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.yaml.Setting;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where one kind of event has its attributes.
 *
 * @param name of its job; none for its type
 * @param scope what else two events of one id must share to be the same
 * @param formerScope the scope in an earlier release, whose records must still stop repeats; null if it has not changed
 */
public record Shape(
        List<Condition> when,
        Value type,
        Value name,
        Value time,
        Value id,
        List<Value> scope,
        @Nullable List<Value> formerScope) {
    static final Shape NONE = new Shape(List.of(), Value.NONE, Value.NONE, Value.NONE, Value.NONE, List.of(), null);

    /** What the settings leave out is as in the base. */
    static Shape read(List<Condition> when, Function<String, Setting> settings, Shape base) {
        Setting id = settings.apply("id");
        Setting scope = settings.apply("scope");
        Setting formerScope = settings.apply("formerScope");
        Shape shape = new Shape(
                when,
                valueOr(settings.apply("type"), base.type),
                valueOr(settings.apply("name"), base.name),
                valueOr(settings.apply("time"), base.time),
                valueOr(id, base.id),
                scope.isPresent() ? listOf(scope) : base.scope,
                formerScope.isPresent() ? listOf(formerScope) : base.formerScope);
        rejectIfConstant(id, shape.id);
        rejectIfConstant(settings.apply("time"), shape.time);
        shape.scope.forEach(part -> rejectIfConstant(scope, part));
        return shape;
    }

    /** A field's bare name is text, and as an id it would make every event a repeat. */
    static void rejectIfConstant(Setting at, Value value) {
        if (at.isPresent() && value.choices().stream().anyMatch(choice -> choice.sole(Kind.TEXT) != null)) {
            at.reject("would be the same for every event; write a field as .id, and a header as { header: X-Id }");
        }
    }

    private static Value valueOr(Setting at, Value fallback) {
        return at.isPresent() ? Value.read(at) : fallback;
    }

    private static List<Value> listOf(Setting at) {
        return at.items().stream().map(Value::read).toList();
    }
}
