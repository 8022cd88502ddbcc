package dev.forebay.job;

import org.jspecify.annotations.Nullable;

/**
 * The answer for one job. For a durable queue, every status but {@code FAILED} means that a store has confirmed it.
 *
 * @param ownerId of the job in Redis, where that is not the id that this one came with
 * @param subscribers how many a published message reached
 * @param event the id of an event that was written along with the job, if that is known
 */
public record Outcome(
        Status status,
        @Nullable Reason reason,
        @Nullable String ownerId,
        int subscribers,
        @Nullable String event) {
    public static final Outcome ENQUEUED = of(Status.ENQUEUED, null);
    public static final Outcome DUPLICATE = of(Status.DUPLICATE, null);
    public static final Outcome EXPIRED = of(Status.EXPIRED, null);
    public static final Outcome UNMATCHED = of(Status.UNMATCHED, null);

    /** Nothing of the flow has been stored. */
    public static final Outcome FLOW_REFUSED = of(Status.DUPLICATE, Reason.FLOW_REFUSED);

    public static Outcome enqueuedAs(@Nullable String ownerId, @Nullable String event) {
        return ownerId == null && event == null ? ENQUEUED : new Outcome(Status.ENQUEUED, null, ownerId, 0, event);
    }

    public static Outcome duplicateOf(@Nullable String ownerId) {
        return new Outcome(Status.DUPLICATE, null, ownerId, 0, null);
    }

    public static Outcome deferred(Reason reason) {
        return of(Status.DEFERRED, reason);
    }

    public static Outcome parked(Reason reason) {
        return of(Status.PARKED, reason);
    }

    public static Outcome failed(Reason reason) {
        return of(Status.FAILED, reason);
    }

    public static Outcome published(int subscribers) {
        return new Outcome(Status.PUBLISHED, null, null, subscribers, null);
    }

    public static Outcome dropped(Reason reason) {
        return of(Status.DROPPED, reason);
    }

    private static Outcome of(Status status, @Nullable Reason reason) {
        return new Outcome(status, reason, null, 0, null);
    }
}
