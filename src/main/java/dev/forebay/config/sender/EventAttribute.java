package dev.forebay.config.sender;

import dev.forebay.config.yaml.Setting;
import dev.forebay.jq.Jq;
import org.jspecify.annotations.Nullable;

/** How an event's type, time or id is found: by the preset's field, unless the source has an expression for it. */
public record EventAttribute(Field field, @Nullable Jq expression) {
    static final EventAttribute UNKNOWN = new EventAttribute(Field.NONE, null);

    static EventAttribute read(Setting at, Field preset) {
        return at.isOff() ? UNKNOWN : new EventAttribute(preset, Expressions.read(at));
    }
}
