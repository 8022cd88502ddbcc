package dev.forebay.drain;

import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.queue.Queue;
import dev.forebay.redis.topology.RedisNode;
import org.jspecify.annotations.Nullable;

/** What the drain knows of one backlog with pending rows, between its turns. Times are on the monotonic clock. */
final class BacklogState {
    static final long NEVER = Long.MAX_VALUE;

    private static final long LIVELY_MILLIS = 1000;

    final QueueDrainer drainer;
    final Queue queue;
    final String key;

    Work work;

    /** The queue's server, as last looked up. */
    RedisNode node;

    /** Null while it is in line or at work. */
    @Nullable
    Wait waitsFor;

    /** Whether the outbox has changed it since it was last woken. */
    boolean isStirred;

    /** Whether it last changed along with very many others. */
    boolean isInCrowd;

    /** Whether its last turn, or the last look, found that policy keeps its rows back. */
    boolean isHeld;

    /** When it was found, or last moved. */
    long activeAt;

    long lookAt;

    /** When to ask for {@link #delayEndsAt}. */
    long askDelayAt = NEVER;

    long delayEndsAt = NEVER;

    /** When to ask for {@link #isUnsettled} and {@link #expiresAt}. */
    long askChoresAt = NEVER;

    boolean isUnsettled;
    long expiresAt = NEVER;

    BacklogState(QueueDrainer drainer, Work work, RedisNode node, long now) {
        this.drainer = drainer;
        this.queue = drainer.queue;
        this.key = work.backlog().key();
        this.work = work;
        this.node = node;
        this.activeAt = now;
    }

    void moved(long now) {
        activeAt = now;
        lookAt = now;
        isInCrowd = false;
    }

    boolean isLively(long now) {
        return now - activeAt < LIVELY_MILLIS && !isInCrowd;
    }

    boolean isRedisDown() {
        return node.faultFor(queue.config()) != null;
    }

    /** Whether its Redis is down, or short of memory. */
    boolean isObstructed() {
        return node.obstacleFor(queue.config()) != null;
    }

    boolean waitsByPolicy() {
        return isHeld && !work.isStopped() && !isObstructed();
    }
}
