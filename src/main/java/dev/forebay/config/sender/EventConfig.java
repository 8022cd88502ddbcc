package dev.forebay.config.sender;

import dev.forebay.config.yaml.Setting;
import dev.forebay.jq.Jq;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a source says of its events, over what its provider does.
 *
 * @param dedupWindow null if repeats are let through
 * @param unbatch whether its provider has batches, and they are split
 */
public record EventConfig(
        Attribute type,
        Attribute time,
        Attribute id,
        @Nullable Duration dedupWindow,
        boolean unbatch) {
    /** An event's type, time or id is the provider's, unless it is off or the source has an expression for it. */
    public record Attribute(boolean isOff, @Nullable Jq expression) {
        private static final Attribute USUAL = new Attribute(false, null);

        private static Attribute read(Setting at) {
            return new Attribute(at.isOff(), at.isOff() ? null : Expressions.read(at));
        }

        public Value of(Value usual) {
            return isOff ? Value.NONE : usual;
        }
    }

    public static EventConfig read(Setting source, Provider provider) {
        Setting dedup = source.get("dedup");
        Attribute id = Attribute.USUAL;
        Duration window = dedup.isOff() ? null : provider.window();
        if (dedup.isMapping()) {
            id = Attribute.read(dedup.get("id"));
            window = Provider.readWindow(dedup.get("window"), provider.window());
            if (id.isOff || (id.expression == null && !provider.states(Shape::id))) {
                dedup.get("id").reject("is required: an expression for the delivery's id, such as `.id`");
            }
        } else if (dedup.isPresent() && !dedup.isOff()) {
            dedup.reject("must be false, or a mapping such as `{ id: .id, window: 3d }`");
        }
        boolean unbatch = !provider.batch().isEmpty() && source.get("unbatch").flag(true);
        return new EventConfig(
                Attribute.read(source.get("eventType")), Attribute.read(source.get("eventTime")), id, window, unbatch);
    }

    public boolean hasExpressions() {
        return type.expression != null || time.expression != null || id.expression != null;
    }
}
