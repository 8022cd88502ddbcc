package dev.forebay.job;

/**
 * A temporary queue for some of a queue's jobs, as the outbox last told of it.
 *
 * @param filter JSON with {@code match} and {@code when}
 * @param ttlLeftMillis below 0 once it has ended; its jobs return {@code drainTimeoutMillis} after that
 * @param returning whether it is too late to take it up again
 */
public record Split(
        String id,
        String queue,
        String filter,
        long ttlMillis,
        long ttlLeftMillis,
        long drainTimeoutMillis,
        boolean returning) {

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
