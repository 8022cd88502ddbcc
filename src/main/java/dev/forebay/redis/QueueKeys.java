package dev.forebay.redis;

import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;

/** The keys that Forebay keeps in Redis beside a queue's own. Their names are stored, so they never change. */
public final class QueueKeys {
    private QueueKeys() {}

    static String receiptsKey(Queue queue) {
        return ownKey(queue, "receipts");
    }

    static String replayKey(Queue queue) {
        return ownKey(queue, "replay");
    }

    static String pinsKey(Queue queue) {
        return ownKey(queue, "holds");
    }

    public static String windowsKey(Queue queue) {
        return ownKey(queue, "marks");
    }

    /** Adds the keys and the settings that a queue's scripts may read. */
    static Script.Call withQueue(Script.Call call, Queue queue) {
        DurableDriver driver = DurableDriver.of(queue);
        return withWindows(call, queue)
                .key("queue", driver.scriptKey(queue))
                .key("receipts", receiptsKey(queue))
                .key("replay", replayKey(queue))
                .offer("policy", driver.policy());
    }

    /**
     * Adds the keys of idempotency windows, and one that never exists. While a slot migrates, its node turns away a
     * command with a missing key, so no script runs on half of a queue.
     */
    static Script.Call withWindows(Script.Call call, Queue queue) {
        return call.key("windows", windowsKey(queue))
                .key("earlier_windows", ownKey(queue, "earlier-marks"))
                .key("pins", pinsKey(queue))
                .key("absent", ownKey(queue, "absent"));
    }

    /** Several queues may feed one in Redis. Each has its own batch numbers, so each needs its own keys. */
    private static String ownKey(Queue queue, String purpose) {
        String redisName = queue.config().redisName();
        String alias = redisName == null || redisName.equals(queue.name()) ? "" : ":" + queue.name();
        return "forebay:" + queue.slotKey() + ":" + purpose + alias;
    }
}
