package dev.forebay.job;

import java.time.Duration;

/** Names the unconfirmed write that may have put a job into Redis, and the job's place in it, from 0. */
public record UnconfirmedWrite(String token, int index) {
    /** How long past its deadline a write's receipt stays in Redis even though no outbox row names it. */
    public static final Duration RECEIPT_GRACE = Duration.ofSeconds(25);

    /** A row confirmed later than this after its arrival might have missed its receipt, and is not acknowledged. */
    public static final Duration SPILL_LIMIT = Duration.ofSeconds(15);
}
