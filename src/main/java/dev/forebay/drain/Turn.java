package dev.forebay.drain;

/** How a backlog's turn ended. */
enum Turn {
    /** A batch was closed, and nothing stands in the way of the next. */
    CLOSED,
    /** Rows were expired while Redis is down, and there may be more. */
    EXPIRED,
    /** There was nothing that this gateway could send. */
    IDLE,
    /** The queue is at its waiting limit. */
    HELD,
    /** Redis has no memory for the next rows. */
    NO_MEMORY,
    /** The backlog or its batch has changed since the turn read it. */
    OUTDATED,
    /** A store has failed, or Redis has refused the queue or never got the batch. */
    FAILED;

    /** Whether the next turn follows at once. Otherwise the backlog sleeps, and is then read afresh. */
    boolean goesOn() {
        return this == CLOSED || this == EXPIRED;
    }
}
