package dev.forebay.http.server;

import dev.forebay.job.Cost;

/**
 * How an endpoint wants a body read.
 *
 * @param limit its most bytes, both as sent and decompressed
 * @param maxOnLoop the most bytes that are quick enough to parse on the event loop
 */
public record BodyHandling(int limit, int maxOnLoop, Estimate estimate) {
    /** The most that the jobs of a body can cost, judged without parsing it. */
    public interface Estimate {
        /** {@code isObject} is true if the body is certain to be no JSON array. */
        Cost of(long length, boolean isObject);
    }
}
