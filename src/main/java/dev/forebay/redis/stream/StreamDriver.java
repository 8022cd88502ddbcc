package dev.forebay.redis.stream;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.config.yaml.Setting;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueType;
import dev.forebay.queue.ReleaseConfig;
import dev.forebay.redis.DurableDriver;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A queue in Redis Streams, one for each priority.
 *
 * @param waitingLimit entries over all priorities, or 0 for any number
 * @param lease how long a consumer has an event, unless it asks for another time
 * @param maxDeadLetters in Redis, per consumer group
 */
public record StreamDriver(ReleaseConfig release, long waitingLimit, Duration lease, long maxDeadLetters, String policy)
        implements DurableDriver {
    public static final QueueType TYPE = new QueueType(
            "stream",
            Set.of(Feature.DURABLE, Feature.CONSUMER_GROUPS, Feature.MIRRORS),
            Set.of("retention", "consume", "push"),
            StreamDriver::read);
    public static final Duration LONGEST_DELAY = Duration.ofDays(30);

    private static final Scripts SCRIPTS = Scripts.in("stream");

    /** For a queue that has {@link Feature#CONSUMER_GROUPS}. */
    public static StreamDriver of(Queue queue) {
        return (StreamDriver) queue.config().driver();
    }

    private static StreamDriver read(Setting entry) {
        Setting consume = entry.get("consume");
        Setting maxAge = entry.get("retention").get("maxAge");
        long maxLength = entry.get("retention").get("maxLength").number(0, 1, 1L << 50);
        Duration lease = DurableDriver.readLease(entry);
        Duration backoff =
                consume.get("backoff").get("delay").duration(Duration.ofSeconds(1), Duration.ZERO, LONGEST_DELAY);
        Duration usualMax = Collections.max(List.of(backoff, Duration.ofMinutes(1)));
        Duration maxBackoff = consume.get("backoff").get("max").duration(usualMax, backoff, LONGEST_DELAY);
        ObjectNode policy = DurableDriver.commonPolicy(maxLength)
                .put("attempts", consume.get("attempts").number(4, 1, 1_000_000))
                .put("lease", lease.toMillis())
                .put("backoff", backoff.toMillis())
                .put("max_backoff", maxBackoff.toMillis());
        if (maxAge.isPresent()) {
            Duration least = Duration.ofMillis(1);
            Duration kept = maxAge.duration(least, least, Duration.ofDays(3650));
            policy.put("max_age", kept.toMillis());
        }
        long maxDeadLetters = consume.get("maxDeadLetters").number(10_000, 0, 1L << 50);
        ReleaseConfig release = ReleaseConfig.read(entry, TYPE, 0);
        return new StreamDriver(release, maxLength, lease, maxDeadLetters, policy.toString());
    }

    @Override
    public @Nullable String refusalOf(String option) {
        return switch (option) {
            case "priority" -> null;
            case "delay" -> release.holdDelaysOver() == null ? "a stream with outbox: never" : null;
            default -> "a stream";
        };
    }

    @Override
    public Scripts scripts() {
        return SCRIPTS;
    }

    @Override
    public QueuedJobs jobs(RedisLinks links, Queue queue) {
        return new StreamJobs(links, queue);
    }
}
