package dev.forebay.job;

import dev.forebay.base.Clock;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Makes version 7 UUIDs that sort as they were made, also within a millisecond. Safe on any thread. */
public final class RequestIds {
    private static final int COUNTER_BITS = 12;
    /** Threads read the clock at slightly different moments. A step back by more than this is followed. */
    private static final long JITTER_MILLIS = 5;

    private final Clock clock;
    private final AtomicLong last = new AtomicLong();

    public RequestIds(Clock clock) {
        this.clock = clock;
    }

    public UUID next() {
        long now = clock.epochMillis() << COUNTER_BITS;
        long tick = last.updateAndGet(
                before -> before >= now && before < now + (JITTER_MILLIS << COUNTER_BITS) ? before + 1 : now);
        return JobIds.timed(tick >>> COUNTER_BITS, tick & ((1 << COUNTER_BITS) - 1));
    }

    /** The epoch millisecond at which the id was made. */
    public static long timeOf(UUID id) {
        return id.getMostSignificantBits() >>> 16;
    }
}
