package dev.forebay.config;

import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What all of history shares. Each source and topic has a {@link Recording} as well.
 *
 * @param maxBufferedBytes the memory of the events that wait to be written
 */
public record HistoryConfig(Duration keep, long maxBufferedBytes, Refused refused) {
    /**
     * The caps on requests that anyone can send.
     *
     * @param maxSize of all that are kept, together
     * @param rateLimit per source and gateway
     */
    public record Refused(long maxSize, int maxBodySize, Rate rateLimit) {}

    private static final Duration USUAL_KEEP = Duration.ofDays(7);
    private static final Refused USUAL_CAPS =
            new Refused(256 * Units.MB, (int) Units.MB, new Rate(6000, Duration.ofMinutes(1)));

    /** Null if history is off. */
    static @Nullable HistoryConfig read(Setting at) {
        Duration keep = readKeep(at, USUAL_KEEP);
        if (!at.isPresent() || keep == null) {
            return null;
        }
        long fitsHeap = Math.min(Runtime.getRuntime().maxMemory() / 8, 64 * Units.MB);
        if (!at.isMapping()) {
            return new HistoryConfig(keep, fitsHeap, USUAL_CAPS);
        }
        Setting refused = at.get("refused");
        return new HistoryConfig(
                keep,
                at.get("maxBufferedBytes").size(fitsHeap, 512 * Units.MB),
                new Refused(
                        refused.get("maxSize").size(USUAL_CAPS.maxSize(), Long.MAX_VALUE),
                        (int) refused.get("maxBodySize").size(USUAL_CAPS.maxBodySize(), 256 * Units.MB),
                        Objects.requireNonNullElse(Rate.read(refused.get("rateLimit")), USUAL_CAPS.rateLimit())));
    }

    /** Null for {@code false}. */
    static @Nullable Duration readKeep(Setting history, Duration fallback) {
        if (history.isMapping()) {
            return history.get("keep").duration(fallback, Duration.ofSeconds(1), Duration.ofDays(3650));
        }
        if (history.isPresent() && !history.isOn() && !history.isOff()) {
            history.reject("must be false, or a mapping such as `{ keep: 7d }`");
        }
        return history.flag(true) ? fallback : null;
    }
}
