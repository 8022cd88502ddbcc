package dev.forebay.config.sender;

import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.sender.Template.Part;
import dev.forebay.config.yaml.Setting;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Something that a request states, in the first of these ways that it has. Looking it up runs no expression. */
public record Value(List<Template> choices) {
    public static final Value NONE = new Value(List.of());

    /** Each of these has a meaning in some places only, or would give a secret away in others. */
    private static final Set<Kind> RESTRICTED =
            EnumSet.of(Kind.TIMESTAMP, Kind.SETTING, Kind.HMAC, Kind.CHALLENGE_RESPONSE);

    /** Takes a template or a list of them. A field needs no braces. */
    static Value read(Setting at, Kind... allowed) {
        List<Template> choices = new ArrayList<>();
        for (Setting item : at.isOff() ? List.<Setting>of() : at.items()) {
            String text = textOf(item);
            choices.addAll(parse(
                            at.items().size() == 1 ? at : item,
                            text.matches("\\.[^{}]*") ? "{" + text + "}" : text,
                            allowed)
                    .choices);
        }
        return new Value(List.copyOf(choices));
    }

    /** A fault is noted at the setting, and leaves no choice. */
    static Value parse(Setting at, String template, Kind... allowed) {
        try {
            Value value = new Value(List.of(Template.parse(template)));
            value.parts()
                    .map(Part::kind)
                    .filter(kind ->
                            RESTRICTED.contains(kind) && !List.of(allowed).contains(kind))
                    .forEach(kind -> at.reject("cannot have {" + kind.label + "} here"));
            return value;
        } catch (IllegalArgumentException faulty) {
            at.reject(String.valueOf(faulty.getMessage()));
            return NONE;
        }
    }

    static Value ofHeaders(List<String> names) {
        return new Value(List.of(new Template(List.of(new Part(Kind.HEADER, names, List.of())))));
    }

    public boolean isNone() {
        return choices.isEmpty();
    }

    /** For the place of a proof or its time, whose choices are all fields or all headers. */
    public boolean isField() {
        return !isNone() && choices.get(0).sole(Kind.FIELD) != null;
    }

    public boolean has(Kind kind) {
        return parts().anyMatch(part -> part.kind() == kind);
    }

    /** What follows the colon of each placeholder of this kind. */
    public List<String> namesOf(Kind kind) {
        return parts().filter(part -> part.kind() == kind)
                .flatMap(part -> part.names().stream())
                .toList();
    }

    private Stream<Part> parts() {
        return choices.stream().flatMap(choice -> choice.parts().stream()).flatMap(Part::withInner);
    }

    /** Without quotes YAML takes a placeholder for a mapping, which means the same. */
    private static String textOf(Setting at) {
        if (!at.isMapping() || at.entries().size() != 1) {
            return at.requiredText();
        }
        Map.Entry<String, Setting> only = at.entries().entrySet().iterator().next();
        String argument =
                only.getValue().items().stream().map(Setting::requiredText).collect(Collectors.joining("|"));
        return "{" + only.getKey() + (argument.isEmpty() ? "" : ":" + argument) + "}";
    }
}
