package dev.forebay.job;

import java.util.regex.Pattern;

/**
 * How far a consumer group of a stream has got.
 *
 * @param lag the events that it has yet to read, or fewer unless {@code isLagExact}
 * @param lagMillis the age in Redis of the oldest of them
 * @param unacknowledgedMillis how long a native group has had its first event without acknowledging it; else 0
 */
public record ConsumerGroup(
        String name,
        long lag,
        boolean isLagExact,
        long lagMillis,
        long leased,
        long unacknowledgedMillis,
        long retrying,
        long deadLetters) {
    /** A group's name becomes part of Redis keys and of metrics' labels. */
    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,64}");
}
