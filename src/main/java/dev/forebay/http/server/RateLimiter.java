package dev.forebay.http.server;

import dev.forebay.base.TokenBucket;
import dev.forebay.config.yaml.Rate;
import dev.forebay.http.api.Problem;

/** The rate of one source's requests, shared by all event loops. */
final class RateLimiter {
    private final Rate rate;
    private final TokenBucket requests;

    RateLimiter(Rate rate, long now) {
        this.rate = rate;
        this.requests = new TokenBucket(rate.max(), rate.duration(), now);
    }

    /** Counts a request, or throws a {@link Problem} that says when to come back. */
    void admit(long now) {
        long waitMillis = requests.take(1, now);
        if (waitMillis > 0) {
            throw Problem.rateLimited("This source", rate, waitMillis);
        }
    }
}
