package dev.forebay.job;

import org.jspecify.annotations.Nullable;

/**
 * A job in the outbox.
 *
 * @param turn its place among its equals: {@code seq}, until its priority is changed
 * @param concurrency what the API has set for its group, in place of the configured one
 */
public record StoredJob(
        long seq,
        long turn,
        Job job,
        @Nullable UnconfirmedWrite unconfirmed,
        @Nullable Integer concurrency) {
    public StoredJob(long seq, long turn, Job job, @Nullable UnconfirmedWrite unconfirmed) {
        this(seq, turn, job, unconfirmed, null);
    }

    /** Whether it goes in front of its equals in Redis too. */
    public boolean isAhead() {
        return turn < 0;
    }
}
