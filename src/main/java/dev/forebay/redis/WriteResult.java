package dev.forebay.redis;

import java.util.List;

/** What a script did with one job. The letters are stored in receipts, so they never change their meaning. */
public enum WriteResult {
    ENQUEUED('e'),
    DUPLICATE('d'),
    /** A direct write whose reply was lost had already taken it. */
    ALREADY_TAKEN('a'),
    EXPIRED('x'),
    /** The job's own key in Redis has a value of another type. */
    WRONG_KEY_TYPE('w'),
    /** The queue has as many priorities as it may, and the job's is not one of them. */
    TOO_MANY_PRIORITIES('p'),
    /** The job is a dead letter of a consumer group that no longer exists. */
    UNKNOWN_GROUP('g'),
    /** The job is a flow. A child's id is that of a job which cannot join it, or its queues have changed. */
    FLOW_REFUSED('c'),
    /** The queue is at its waiting limit, so the job is held in the outbox. */
    HELD('h'),
    /** Certainly not in the queue, for want of room or because of the batch's fault. */
    NOT_TAKEN('n');

    private static final List<WriteResult> ALL = List.of(values());

    private final char letter;

    WriteResult(char letter) {
        this.letter = letter;
    }

    static WriteResult of(char letter) {
        for (WriteResult result : ALL) {
            if (result.letter == letter) {
                return result;
            }
        }
        throw new IllegalArgumentException("unknown result " + letter);
    }
}
