package dev.forebay.job;

import dev.forebay.base.Labelled;

/** What a client wants done to one job, short of cancelling it. */
public record Change(Kind kind, int priority, boolean lifo) {
    public static final Change PROMOTE = new Change(Kind.PROMOTE, 0, false);
    public static final Change RETRY = new Change(Kind.RETRY, 0, false);
    public static final Change RETRY_CHILD = new Change(Kind.RETRY_CHILD, 0, false);

    public boolean isRetry() {
        return kind == Kind.RETRY || kind == Kind.RETRY_CHILD;
    }

    public enum Kind implements Labelled {
        PRIORITY,
        PROMOTE,
        RETRY,
        /** As a retry, but also of a flow's child, which then counts as unfinished for its parent. */
        RETRY_CHILD
    }

    public enum Result implements Labelled {
        CHANGED,
        NOT_FOUND,
        /** Not delayed, for a promotion; not failed, for a retry. */
        WRONG_STATE,
        /** Part of a flow. */
        LINKED
    }
}
