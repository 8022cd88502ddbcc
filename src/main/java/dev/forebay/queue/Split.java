package dev.forebay.queue;

import org.jspecify.annotations.Nullable;

/**
 * A temporary queue for some of a queue's jobs, as the outbox last told of it.
 *
 * @param own the queue as this gateway has it; null if it lacks it, or has another destination for it
 * @param filter JSON with {@code match} and {@code when}
 * @param ttlLeftMillis below 0 once it has ended; its jobs return {@code drainTimeoutMillis} after that
 * @param returning whether it is too late to take it up again
 */
public record Split(
        String id,
        String queue,
        @Nullable Queue own,
        String filter,
        long ttlMillis,
        long ttlLeftMillis,
        long drainTimeoutMillis,
        boolean returning) {

    /** A reload can give the queue another destination, to which the split does not follow it. */
    public boolean isOf(Queue other) {
        return own != null && own.hasDestinationOf(other);
    }

    /** What the temporary queue's name adds to that of its queue. The scripts know it too. */
    public String suffix() {
        return "-split-" + id;
    }

    public boolean isOpen() {
        return ttlLeftMillis > 0;
    }

    public boolean isOver() {
        return returning || ttlLeftMillis + drainTimeoutMillis <= 0;
    }
}
