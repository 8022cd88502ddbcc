package dev.forebay.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * A job as a lookup finds it.
 *
 * @param state BullMQ's name for it, or {@code deferred}, {@code parked} or {@code expired} in the outbox
 * @param timestamp in epoch milliseconds, or 0 for a job of another producer's that has none
 * @param details the fields to show, such as {@code name} and {@code data}
 * @param lastEvent for a job in a BullMQ queue, the id of the queue's latest event at that moment
 */
public record FoundJob(
        String state,
        long timestamp,
        ObjectNode details,
        @Nullable String lastEvent) {
    public FoundJob(String state, long timestamp, ObjectNode details) {
        this(state, timestamp, details, null);
    }

    public boolean hasFinished() {
        return state.equals("completed") || state.equals("failed");
    }
}
