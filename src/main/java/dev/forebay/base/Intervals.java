package dev.forebay.base;

/**
 * How often a gateway does its periodic work, and how long it allows for a late write. All are in milliseconds.
 *
 * @param outboxWatch between intake's readings of the outbox's depth
 * @param drainPoll between the drain's looks for rows, while those that it has cannot be replayed
 * @param housekeeping between a backlog's checks for rows that have expired or are in doubt, and between checks of slots
 * @param identify between checks of which Redis is behind an address. One that has answered is checked less often
 * @param splitWatch between readings of the open splits
 * @param splitReturn between looks for splits that are over
 * @param streamUpkeep between trims and measurements of a stream
 * @param breakdown the least between counts of the backlogs by priority and group
 * @param sweep between sweeps of the receipts and idempotency windows in Redis
 * @param purge between purges of parked and expired rows
 * @param spillLimit a row in doubt that commits later than this after its arrival is not acknowledged
 * @param receiptGrace how long past its deadline a receipt stays in Redis although no row names it
 */
public record Intervals(
        long outboxWatch,
        long drainPoll,
        long housekeeping,
        long identify,
        long splitWatch,
        long splitReturn,
        long streamUpkeep,
        long breakdown,
        long sweep,
        long purge,
        long spillLimit,
        long receiptGrace) {
    public static final Intervals DEFAULT =
            new Intervals(200, 100, 1000, 200, 200, 500, 1000, 2000, 5000, 5000, 15_000, 25_000);

    public Intervals {
        if (spillLimit >= receiptGrace) {
            throw new IllegalArgumentException("An acknowledged row must be committed before its receipt is swept");
        }
    }

    /** While no backlog is young. A new one is still seen before it is old enough to count. */
    public long quietOutboxWatch() {
        return 2 * outboxWatch;
    }

    /** While the drain has nothing to do. Intake tells it of new rows sooner. */
    public long quietDrainPoll() {
        return 10 * drainPoll;
    }
}
