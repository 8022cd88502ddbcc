package dev.forebay.config.sender;

import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a source's requests are read as events.
 *
 * @param idScope what the preset's id is unique within
 * @param dedupWindow null if repeats are let through
 * @param batches whether the sender puts several events in a request
 */
public record EventConfig(
        EventAttribute type,
        EventAttribute time,
        EventAttribute id,
        List<Field> idScope,
        @Nullable Duration dedupWindow,
        boolean batches,
        boolean unbatch) {

    public static EventConfig read(Setting source, Preset preset) {
        Setting dedup = source.get("dedup");
        EventAttribute id = new EventAttribute(preset.id, null);
        Duration window = dedup.isOff() ? null : preset.window;
        if (dedup.isMapping()) {
            id = EventAttribute.read(dedup.get("id"), preset.id);
            window = dedup.get("window").duration(preset.window, Duration.ofSeconds(1), Duration.ofDays(365));
            if (id.equals(EventAttribute.UNKNOWN)) {
                dedup.get("id").reject("is required: an expression for the delivery's id, such as `.id`");
            }
        } else if (dedup.isPresent() && !dedup.isOff()) {
            dedup.reject("must be false, or a mapping such as `{ id: .id, window: 3d }`");
        }
        EventAttribute type = EventAttribute.read(source.get("eventType"), preset.type);
        EventAttribute time = EventAttribute.read(source.get("eventTime"), preset.time);
        boolean unbatch = preset.batches && source.get("unbatch").flag(true);
        return new EventConfig(type, time, id, preset.idScope, window, preset.batches, unbatch);
    }

    public boolean hasExpressions() {
        return type.expression() != null || time.expression() != null || id.expression() != null;
    }
}
