package dev.forebay.redis;

import dev.forebay.queue.Queue;
import io.vertx.redis.client.Request;

/** The keys that Forebay keeps in Redis beside a queue's own. */
public final class QueueKeys {
    private QueueKeys() {}

    static String receiptsKey(Queue queue) {
        return ownKey(queue, "receipts");
    }

    static String replayKey(Queue queue) {
        return ownKey(queue, "replay");
    }

    static String holdsKey(Queue queue) {
        return ownKey(queue, "holds");
    }

    public static String marksKey(Queue queue) {
        return ownKey(queue, "marks");
    }

    /**
     * Adds the keys that every script takes. The fifth never exists. While a slot migrates, its node turns away a
     * command with a missing key, so no script runs on half of a queue.
     */
    static Request withKeys(Request script, Queue queue) {
        return script.arg(7)
                .arg(receiptsKey(queue))
                .arg(replayKey(queue))
                .arg(DurableDriver.of(queue).scriptKey(queue))
                .arg(marksKey(queue))
                .arg(ownKey(queue, "absent"))
                .arg(ownKey(queue, "earlier-marks"))
                .arg(holdsKey(queue));
    }

    /** Adds the keys that {@code marks/prelude.lua} takes. */
    static Request withKeysOfMarks(Request script, Queue queue) {
        return script.arg(4)
                .arg(marksKey(queue))
                .arg(ownKey(queue, "earlier-marks"))
                .arg(holdsKey(queue))
                .arg(ownKey(queue, "absent"));
    }

    /** Several queues may feed one in Redis. Each has its own batch numbers, so each needs its own keys. */
    private static String ownKey(Queue queue, String purpose) {
        String redisName = queue.config().redisName();
        String alias = redisName == null || redisName.equals(queue.name()) ? "" : ":" + queue.name();
        return "forebay:" + queue.slotKey() + ":" + purpose + alias;
    }
}
