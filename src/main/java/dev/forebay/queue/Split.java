package dev.forebay.queue;

import org.jspecify.annotations.Nullable;

/**
 * A temporary queue for some of a queue's jobs, as the outbox last told of it.
 *
 * @param own the queue as this gateway has it; null if it lacks it, or has another destination for it
 * @param isMirror whether it takes copies, which are dropped where a split's jobs would return
 * @param owner null if an earlier release has opened it
 * @param filter JSON with {@code match} and {@code when}
 * @param ttlLeftMillis below 0 once it has ended; its jobs return {@code drainTimeoutMillis} after that
 * @param returning whether it is too late to take it up again
 */
public record Split(
        String id,
        String queue,
        @Nullable Queue own,
        boolean isMirror,
        @Nullable Owner owner,
        String filter,
        long ttlMillis,
        long ttlLeftMillis,
        long drainTimeoutMillis,
        boolean returning) {

    /** A client of the public port, or else a user of the admin port. */
    public record Owner(String name, boolean isClient) {}

    /** A reload can give the queue another destination, to which the split does not follow it. */
    public boolean isOf(Queue other) {
        return own != null && own.hasDestinationOf(other);
    }

    /** What the temporary queue's keys start with, given its queue. The scripts know a split's too. */
    public String keyBeside(Queue of) {
        return isMirror ? of.mirrorKey(id) : of.redisKey() + "-split-" + id;
    }

    /** What its queue must be able to do. */
    public Feature feature() {
        return isMirror ? Feature.MIRRORS : Feature.SPLITS;
    }

    public boolean isOpen() {
        return ttlLeftMillis > 0;
    }

    public boolean isOver() {
        return returning || ttlLeftMillis + drainTimeoutMillis <= 0;
    }
}
