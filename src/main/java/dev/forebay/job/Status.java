package dev.forebay.job;

import dev.forebay.base.Labelled;

/** What became of a job. */
public enum Status implements Labelled {
    ENQUEUED,
    DEFERRED,
    DUPLICATE,
    EXPIRED,
    PARKED,
    FAILED,
    /** Pub/sub has only these two, and {@code DUPLICATE}. */
    PUBLISHED,
    DROPPED,
    /** Of an event that no route took, and so made no job. */
    UNMATCHED
}
