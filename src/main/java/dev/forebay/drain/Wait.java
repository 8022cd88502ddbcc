package dev.forebay.drain;

/** What a sleeping backlog waits for, and how that is noticed. */
enum Wait {
    /** The end of its backoff, if it has one. */
    TIME,
    /** A Redis that is fit, which the probe sees. */
    REDIS,
    /** An operator, whose resume or flush is a change in the outbox. */
    RESUME,
    /** To be known as the queue's own, which the identifier finds out. */
    IDENTITY,
    /** Room below the waiting limit, which the {@link Lookout} sees. */
    ROOM,
    /** Memory, which the probe sees, or a dry queue, which the {@link Lookout} sees. */
    MEMORY,
    /** The end of another gateway's lock, whose time the {@link Surveyor} asks for. */
    LOCK,
    /** A row that may be released: a change in the outbox, or the end of a limit, whose time the {@link Surveyor} asks for. */
    ROWS,
    /** As {@link #ROWS}, or else the end of a job that has a group's slot, which the {@link Lookout} sees. */
    SLOT;

    /** Whether only the groups' limits keep the rows back. */
    boolean isForRows() {
        return this == ROWS || this == SLOT;
    }

    boolean isByPolicy() {
        return this == ROOM || isForRows();
    }
}
