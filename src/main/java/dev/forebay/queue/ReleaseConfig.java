package dev.forebay.queue;

import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When a queue's jobs leave the outbox.
 *
 * @param maxWaiting ready jobs in Redis, or 0 for any number
 * @param holdDelaysOver a job waits in the outbox while more than this is left of its delay; null if none does
 * @param offersDelaysToRedis a delayed job is held back only if Redis does not take it at once
 */
public record ReleaseConfig(
        int maxWaiting,
        @Nullable Duration holdDelaysOver,
        boolean offersDelaysToRedis,
        @Nullable Aging aging,
        @Nullable GroupsConfig groups) {
    public static final ReleaseConfig NONE = new ReleaseConfig(0, null, false, null, null);
    /** The highest that BullMQ can sort by. It also bounds the step of aging, and a change of priority. */
    public static final int MAX_PRIORITY = 2_097_151;

    private static final Duration YEAR = Duration.ofDays(365);

    /** A job gains {@code step} once it has waited {@code after}, and again each {@code every}, up to priority 1. */
    public record Aging(Duration after, Duration every, int step) {}

    public static ReleaseConfig read(Setting queue, QueueType type, int defaultMaxWaiting) {
        boolean hasOutbox = QueueConfig.OutboxMode.read(queue) != QueueConfig.OutboxMode.NEVER;
        int maxWaiting = (int) queue.get("maxWaiting").number(defaultMaxWaiting, 1, 100_000_000);
        Aging aging = readAging(queue.get("aging"));
        GroupsConfig groups = GroupsConfig.read(queue.get("groups"));
        Setting hold = queue.get("holdDelaysOver");
        for (String key : List.of("aging", "groups")) {
            if (queue.get(key).isPresent() && !queue.get("maxWaiting").isPresent()) {
                queue.get(key).reject("needs maxWaiting: it orders the jobs that wait in the outbox");
            }
        }
        for (Setting needsOutbox : List.of(hold, queue.get("groups"))) {
            if (needsOutbox.isPresent() && !hasOutbox) {
                needsOutbox.reject("needs the outbox, which this queue never uses");
            }
        }
        // A job that became due inside Redis would pass the waiting limit.
        boolean holdsAll = hasOutbox && (maxWaiting > 0 || !type.has(Feature.DELAYS));
        return new ReleaseConfig(
                maxWaiting,
                hold.isPresent() || holdsAll ? hold.duration(Duration.ZERO, Duration.ZERO, YEAR) : null,
                defaultMaxWaiting > 0 && !queue.get("maxWaiting").isPresent() && !hold.isPresent(),
                aging,
                groups);
    }

    private static @Nullable Aging readAging(Setting at) {
        if (!at.isPresent()) {
            return null;
        }
        Duration every = at.get("every").duration(Duration.ofMinutes(1), Duration.ofMillis(1), YEAR);
        return new Aging(at.get("after").duration(every, Duration.ZERO, YEAR), every, (int)
                at.get("step").number(1, 1, MAX_PRIORITY));
    }
}
