package dev.forebay.job;

import dev.forebay.base.Labelled;
import org.jspecify.annotations.Nullable;

/** How an attempt to remove all that Redis has of a job ended. */
public enum Erasure implements Labelled {
    REMOVED,
    ABSENT,
    /** A worker has the job, so it stays. */
    ACTIVE,
    /** It is part of a flow or a schedule, so it stays. */
    LINKED;

    /**
     * Names one job, although others may have had its id before or since.
     *
     * @param notBefore the epoch millisecond at which its event arrived, on the clock of the gateway that took it
     * @param timestamp the job's own, or null if no other job can have its id
     * @param enteredUnderId whether it is known to have entered the queue itself under that id, which spares a search
     */
    public record Target(
            String id, long notBefore, @Nullable Long timestamp, boolean enteredUnderId) {}
}
