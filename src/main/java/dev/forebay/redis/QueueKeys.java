package dev.forebay.redis;

import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.client.Script;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that Forebay keeps in Redis beside a queue's own. Their names are stored, so they never change. */
public final class QueueKeys {
    /** Matches the keys of every queue's windows. */
    static final String ANY_WINDOWS = "forebay:*marks*";

    private QueueKeys() {}

    static String receiptsKey(Queue queue) {
        return ownKey(queue, "receipts");
    }

    static String replayKey(Queue queue) {
        return ownKey(queue, "replay");
    }

    static String slotsKey(Queue queue) {
        return ownKey(queue, "slots");
    }

    /** When each lease of one kind runs out. Pushes have their own, since their concurrency counts it. */
    public static String leasesKey(Queue queue, boolean ofPushes) {
        return ownKey(queue, ofPushes ? "pushes" : "leases");
    }

    public static String stalledCheckKey(Queue queue) {
        return ownKey(queue, "stalled-check");
    }

    static String pinsKey(Queue queue) {
        return ownKey(queue, "holds");
    }

    static String windowsKey(Queue queue) {
        return ownKey(queue, "marks");
    }

    static String packedWindowsKey(Queue queue) {
        return ownKey(queue, "packed-marks");
    }

    /** Gives the queue that has this key for its windows, or null. Its name is a part of the key, perhaps in braces. */
    static @Nullable Queue ownerOfWindows(String key, Queues queues) {
        return Arrays.stream(key.split(":", -1))
                .flatMap(part -> Stream.of(part, part.replaceAll("^\\{|}$", "")))
                .flatMap(name -> Stream.ofNullable(queues.find(name)))
                .filter(queue -> key.equals(windowsKey(queue)) || key.equals(packedWindowsKey(queue)))
                .findFirst()
                .orElse(null);
    }

    /** Adds the keys and the settings that a queue's scripts may read. */
    static Script.Call withQueue(Script.Call call, Queue queue) {
        DurableDriver driver = DurableDriver.of(queue);
        return withWindows(call, queue)
                .key("queue", driver.scriptKey(queue))
                .key("receipts", receiptsKey(queue))
                .key("replay", replayKey(queue))
                .offerKey("slots", slotsKey(queue))
                .offer("policy", driver.policy());
    }

    /**
     * Adds the keys of idempotency windows, and one that never exists. While a slot migrates, its node turns away a
     * command with a missing key, so no script runs on half of a queue.
     */
    public static Script.Call withWindows(Script.Call call, Queue queue) {
        return call.key("windows", windowsKey(queue))
                .key("earlier_windows", ownKey(queue, "earlier-marks"))
                .offerKey("packed_windows", packedWindowsKey(queue))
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
