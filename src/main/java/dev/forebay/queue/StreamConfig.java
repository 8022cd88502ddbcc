package dev.forebay.queue;

import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a stream keeps, and how it is consumed over HTTP.
 *
 * @param maxLength entries over all priorities, or 0 for any number
 * @param maxAge after which an acknowledged entry goes; null for never
 * @param attempts how often a group gets an event, the first time included
 * @param maxDeadLetters in Redis, per group
 */
public record StreamConfig(
        long maxLength,
        @Nullable Duration maxAge,
        int attempts,
        Duration backoff,
        Duration maxBackoff,
        Duration lease,
        long maxDeadLetters) {
    public static final Duration LONGEST_DELAY = Duration.ofDays(30);

    static StreamConfig read(Setting retention, Setting consume) {
        Duration least = Duration.ofMillis(1);
        Setting maxAge = retention.get("maxAge");
        Duration backoff =
                consume.get("backoff").get("delay").duration(Duration.ofSeconds(1), Duration.ZERO, LONGEST_DELAY);
        Duration minute = Duration.ofMinutes(1);
        return new StreamConfig(
                retention.get("maxLength").number(0, 1, 1L << 50),
                maxAge.isPresent() ? maxAge.duration(least, least, Duration.ofDays(3650)) : null,
                (int) consume.get("attempts").number(4, 1, 1_000_000),
                backoff,
                consume.get("backoff")
                        .get("max")
                        .duration(backoff.compareTo(minute) > 0 ? backoff : minute, backoff, LONGEST_DELAY),
                consume.get("lease").duration(Duration.ofSeconds(30), Duration.ofMillis(100), Duration.ofDays(1)),
                consume.get("maxDeadLetters").number(10_000, 0, 1L << 50));
    }
}
