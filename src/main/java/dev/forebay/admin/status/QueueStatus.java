package dev.forebay.admin.status;

import dev.forebay.intake.OutboxGauges.Totals;
import dev.forebay.intake.OutboxGauges.Waiting;
import dev.forebay.job.ConsumerGroup;
import dev.forebay.metrics.ReplayStates;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One queue, or one backlog that this gateway leaves alone.
 *
 * @param own null unless the queue is this gateway's
 * @param late the rows that wait for a fault, or for the replay to reach them
 * @param held the rows that wait by policy
 * @param inRedis null if Redis has given no counts
 * @param consumerGroups null unless it is a stream whose groups are known
 */
record QueueStatus(
        String name,
        @Nullable Own own,
        Totals rows,
        Waiting late,
        Waiting held,
        @Nullable Map<String, Long> inRedis,
        @Nullable List<ConsumerGroup> consumerGroups) {
    /** A healthy replay leaves rows in the outbox for a moment. */
    private static final long LATE_SECONDS = 5;

    /** The {@code refusal} is why a Redis that is up has declined to count the queue's jobs. */
    record Own(
            Queue queue,
            RedisNode node,
            ReplayStates replays,
            @Nullable String refusal,
            GroupStore.Summary groups) {}

    long waiting() {
        return late.rows() + held.rows();
    }

    boolean isBehind() {
        return late.rows() > 0 && late.oldestAgeSeconds() >= LATE_SECONDS;
    }

    boolean isStalled() {
        return own != null && own.replays().isStalled(name);
    }

    GroupStore.Summary groups() {
        return own == null ? GroupStore.Summary.NONE : own.groups();
    }

    long overdueMillis() {
        return own == null ? 0 : own.replays().overdueMillis(name);
    }

    @Nullable
    String refusal() {
        return own == null ? null : own.refusal();
    }

    @Nullable
    String replayFailure() {
        return own == null ? null : own.replays().failureOf(name);
    }

    /** Whether it is this gateway's, and its Redis takes its jobs. */
    boolean isUnobstructed() {
        return own != null && own.node().obstacleFor(own.queue().config()) == null;
    }

    boolean isObstructed() {
        return own != null && !isUnobstructed();
    }

    boolean isOn(RedisNode node) {
        return own != null && own.node().equals(node);
    }

    /** Whether its jobs need the outbox even while Redis is well. */
    boolean needsOutbox() {
        if (own == null) {
            return false;
        }
        long limit = own.queue().waitingLimit();
        long ready = inRedis == null ? 0 : inRedis.getOrDefault("waiting", 0L) + inRedis.getOrDefault("length", 0L);
        return own.queue().config().outbox() == QueueConfig.OutboxMode.ALWAYS || (limit > 0 && ready >= limit);
    }

    /** Null unless the server is up, but fails to confirm this queue's writes on its replicas or its disk. */
    @Nullable
    String unconfirmed() {
        RedisFault fault = own == null || own.node().fault() != null
                ? null
                : own.node().faultFor(own.queue().config());
        return fault == null ? null : fault.detail();
    }

    /** Null unless the rows were stored for another destination. */
    @Nullable
    String destination() {
        Backlog backlog = rows.depth().backlog();
        return backlog.relation() == Backlog.Relation.FOREIGN ? backlog.destination() : null;
    }
}
