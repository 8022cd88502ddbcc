package dev.forebay.job;

import org.jspecify.annotations.Nullable;

/**
 * A job in the outbox.
 *
 * @param turn its place among its equals: {@code seq}, until its priority is changed
 */
public record StoredJob(
        long seq, long turn, Job job, @Nullable UnconfirmedWrite unconfirmed) {
    /** Whether it goes in front of its equals in Redis too. */
    public boolean isAhead() {
        return turn < 0;
    }
}
