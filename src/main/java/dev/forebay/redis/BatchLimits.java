package dev.forebay.redis;

import dev.forebay.redis.topology.RedisNode;

/** How much one script call may carry. A single larger job still goes, alone. */
public final class BatchLimits {
    /** Keeps a script to a few milliseconds, during which Redis serves nobody else. */
    public static final int JOBS = 500;

    private static final long MOST_BYTES = 1 << 20;
    private static final long LEAST_BYTES = 16 << 10;

    private BatchLimits() {}

    /** A call's arguments count against the memory limit while it runs, so they must be small beside it. */
    public static long bytes(RedisNode node) {
        long limit = node.memory().limit();
        return limit == 0 ? MOST_BYTES : Math.max(LEAST_BYTES, Math.min(MOST_BYTES, limit / 50));
    }
}
