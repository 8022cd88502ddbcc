package dev.forebay.config.yaml;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** At most {@code max} per {@code duration}. */
public record Rate(long max, Duration duration) {
    public static final long MOST = 1_000_000_000;
    public static final Duration LONGEST = Duration.ofDays(1);

    /** Null if there is none. */
    public static @Nullable Rate read(Setting at) {
        if (!at.isPresent()) {
            return null;
        }
        at.get("max").require();
        return new Rate(
                at.get("max").number(1, 1, MOST),
                at.get("duration").duration(Duration.ofSeconds(1), Duration.ofMillis(1), LONGEST));
    }
}
