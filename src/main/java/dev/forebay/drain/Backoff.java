package dev.forebay.drain;

import dev.forebay.base.Clock;
import java.util.concurrent.ThreadLocalRandom;

/** Keeps a backlog that cannot go on from getting a turn at every poll. */
final class Backoff {
    private static final long FIRST_MILLIS = 50;
    private static final long MOST_MILLIS = 500;

    private final Clock clock;
    private long next = FIRST_MILLIS;
    private long endsAt = Long.MIN_VALUE;

    Backoff(Clock clock) {
        this.clock = clock;
    }

    boolean isOver() {
        return clock.monotonicMillis() >= endsAt;
    }

    void waitAtLeast(long millis) {
        endsAt = Math.max(endsAt, clock.monotonicMillis() + millis);
    }

    /** Waits about twice as long as the last time. */
    void waitLonger() {
        waitAtLeast(ThreadLocalRandom.current().nextLong(next / 2, next + 1));
        next = Math.min(2 * next, MOST_MILLIS);
    }

    void reset() {
        next = FIRST_MILLIS;
    }
}
