package dev.forebay.job;

import dev.forebay.base.Labelled;

/** How an attempt to cancel a job ended. */
public enum Cancellation implements Labelled {
    /** No worker will get it. */
    CANCELLED,
    /** It had finished, and is gone now. */
    REMOVED,
    NOT_FOUND,
    ACTIVE,
    COMPLETED,
    FAILED,
    /** Part of a flow or a schedule, which Forebay never creates and cannot take apart. */
    LINKED
}
