package dev.forebay.outbox;

import dev.forebay.queue.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one queue for one destination, as one gateway sees them.
 *
 * @param key what the outbox's tables have as their {@code queue}
 * @param queue null if this gateway's configuration lacks it
 * @param server one of the ids of the destination's Redis
 * @param destination where its jobs go, in words for an operator
 */
public record Backlog(
        String key, Relation relation, @Nullable Queue queue, String server, String destination) {
    private static final String FIRST = ":1";

    public enum Relation {
        /** Where this gateway stores the queue's jobs. */
        OWN,
        /** For the same destination, but begun by a gateway that could not yet tell. The drain merges it. */
        UNMERGED,
        /** For another Redis, or another type or key. */
        FOREIGN,
        /** Of a queue that this gateway does not have. */
        UNKNOWN
    }

    /** A queue's first backlog has its name as the key. No queue's name contains a colon. */
    public static String keyOf(String queue, int number) {
        return number == 1 ? queue : queue + ":" + number;
    }

    static String keyOfLabel(String label) {
        return label.endsWith(FIRST) ? label.substring(0, label.length() - FIRST.length()) : label;
    }

    /** Gives the queue's name in a key or a label. */
    public static String queueOf(String key) {
        return key.split(":", 2)[0];
    }

    /** How an operator names it: as the queue if it is this gateway's, and otherwise with its number. */
    public String label() {
        if (relation == Relation.OWN) {
            return queueOf(key);
        }
        return relation == Relation.UNKNOWN || key.contains(":") ? key : key + FIRST;
    }

    /** As {@link #label}, but an unmerged backlog counts as the queue's own. */
    public String name() {
        return isForHere() ? queueOf(key) : label();
    }

    /** The queue, if this gateway has it with the backlog's destination. */
    public @Nullable Queue ownQueue() {
        return isForHere() ? queue : null;
    }

    public boolean isForHere() {
        return relation == Relation.OWN || relation == Relation.UNMERGED;
    }
}
