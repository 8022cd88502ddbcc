package dev.forebay.config;

import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What history keeps of one source's or topic's events.
 *
 * @param keep null if it keeps nothing
 * @param redactIsGiven whether the fields are more than the preset's
 */
public record Recording(@Nullable Duration keep, List<FieldPath> redact, boolean redactIsGiven) {
    /** The source's own fields add to the {@code secretFields} of its preset, and an empty list drops those. */
    static Recording read(Setting entry, @Nullable HistoryConfig history, List<String> secretFields) {
        Setting own = entry.get("history");
        Duration keep = HistoryConfig.readKeep(own, history == null ? Duration.ZERO : history.keep());
        if (history == null && own.isPresent() && keep != null) {
            own.reject("needs history to be on; add `history: { keep: 7d }` at the top of the file");
        }
        Setting redact = entry.get("redact");
        List<FieldPath> given = redact.isOff()
                ? List.of()
                : redact.items().stream().map(FieldPath::read).toList();
        Stream<String> usual = redact.isPresent() && given.isEmpty() ? Stream.empty() : secretFields.stream();
        return new Recording(
                history == null ? null : keep,
                Stream.concat(usual.map(FieldPath::of), given.stream()).toList(),
                !given.isEmpty());
    }
}
