package dev.forebay.http.server;

import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.Problem;

/** A token bucket for one source's requests, shared by all event loops. */
final class RateLimiter {
    private final Rate rate;
    private final double perMilli;
    private double allowance;
    private long countedAt;

    RateLimiter(Rate rate, long now) {
        this.rate = rate;
        this.perMilli = (double) rate.max() / rate.duration().toMillis();
        this.allowance = (double) rate.max();
        this.countedAt = now;
    }

    /** Counts a request, or throws a {@link Problem} that says when to come back. */
    synchronized void admit(long now) {
        allowance = Math.min((double) rate.max(), allowance + Math.max(0, now - countedAt) * perMilli);
        countedAt = Math.max(countedAt, now);
        if (allowance < 1) {
            String limit = rate.max() + " requests per " + Units.describe(rate.duration());
            long seconds = (long) Math.ceil((1 - allowance) / perMilli / 1000);
            throw new Problem(Problem.Code.RATE_LIMITED, "This source may send " + limit).retryAfter(seconds);
        }
        allowance--;
    }
}
