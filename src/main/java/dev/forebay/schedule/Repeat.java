package dev.forebay.schedule;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * When a scheduler's jobs are due, under BullMQ's names. It has either a pattern or {@code every}. Times are epoch
 * milliseconds, and a number that is not set is 0.
 *
 * @param tz null for the gateway's own zone
 * @param limit how many jobs it makes at most
 * @param offset how far past a multiple of {@code every} its jobs are due
 */
public record Repeat(
        @Nullable String pattern,
        long every,
        @Nullable String tz,
        long limit,
        long startDate,
        long endDate,
        long offset) {
    /** Reads the {@code repeat} in a job's options. */
    static Repeat of(JsonNode stored) {
        return new Repeat(
                stored.path("pattern").textValue(),
                stored.path("every").asLong(),
                stored.path("tz").textValue(),
                stored.path("limit").asLong(),
                stored.path("startDate").asLong(),
                stored.path("endDate").asLong(),
                stored.path("offset").asLong());
    }

    /** Gives a zone's name in its own letter case, or null. Stock workers read no other form reliably. */
    public static @Nullable String zoneNamed(String name) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElse(null);
    }

    /** Those that are set. */
    ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("pattern", pattern)
                .put("every", every)
                .put("tz", tz)
                .put("limit", limit)
                .put("startDate", startDate)
                .put("endDate", endDate)
                .put("offset", offset);
        return json.removeIf(value -> value.isNull() || (value.isNumber() && value.asLong() == 0));
    }

    boolean hasEnded(long now) {
        return endDate != 0 && now > endDate;
    }

    /** The pattern's next time, or null if it has none. Throws {@link InvalidField} if it cannot be read. */
    @Nullable
    Long nextAfter(long moment) {
        try {
            ZoneId zone = tz == null
                    ? ZoneId.systemDefault()
                    : ZoneId.of(Objects.requireNonNullElse(zoneNamed(tz), tz), ZoneId.SHORT_IDS);
            Long next = Cron.parse(requireNonNull(pattern)).nextAfter(Math.max(moment, startDate), zone);
            return next == null || hasEnded(next) ? null : next;
        } catch (InvalidField invalid) {
            throw invalid.under("pattern");
        } catch (DateTimeException unknown) {
            throw new InvalidField("tz", "names no time zone that the gateway knows");
        }
    }
}
