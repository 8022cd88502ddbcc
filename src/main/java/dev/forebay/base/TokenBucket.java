package dev.forebay.base;

import java.time.Duration;

/** Allows so much per period, all at once if need be. Safe on any thread. */
public final class TokenBucket {
    private final double most;
    private final double perMilli;
    private double allowance;
    private long countedAt;

    public TokenBucket(long most, Duration period, long now) {
        this.most = (double) most;
        this.perMilli = this.most / (double) period.toMillis();
        this.allowance = this.most;
        this.countedAt = now;
    }

    /** Takes the amount and gives 0, or takes nothing and gives the milliseconds until it would be there. */
    public synchronized long take(long amount, long now) {
        long wait = millisUntil(amount, now);
        allowance -= wait == 0 ? (double) amount : 0;
        return wait;
    }

    public synchronized long millisUntil(long amount, long now) {
        allowance = Math.min(most, allowance + (double) Math.max(0, now - countedAt) * perMilli);
        countedAt = Math.max(countedAt, now);
        return (long) Math.ceil(Math.max(0, (double) amount - allowance) / perMilli);
    }
}
