package dev.forebay.queue;

import org.jspecify.annotations.Nullable;

/**
 * What a group with a concurrency has in Redis.
 *
 * @param jobId the failed job that holds the group, or else one of its unfinished jobs; null if it has neither
 */
public record GroupSlots(
        String group, int unfinished, @Nullable String jobId, boolean hasFailed) {
    public static GroupSlots none(String group) {
        return new GroupSlots(group, 0, null, false);
    }
}
