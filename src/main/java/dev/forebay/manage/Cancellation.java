package dev.forebay.manage;

import dev.forebay.base.Labelled;

/** How an attempt to cancel a job ended. */
public enum Cancellation implements Labelled {
    /** No worker will get it. */
    CANCELLED,
    NOT_FOUND,
    ACTIVE,
    COMPLETED,
    FAILED,
    /** Part of a flow or a schedule. */
    LINKED
}
