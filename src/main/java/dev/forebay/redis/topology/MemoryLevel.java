package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.Reason;
import dev.forebay.queue.QueueConfig;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server's memory against its watermarks. Intake and the drain share it, on any thread. */
public final class MemoryLevel {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryLevel.class);

    private final String server;
    private final RedisConfig config;
    private final Evictions evictions;
    private volatile long used;
    private volatile long limit;
    private volatile boolean high;
    private volatile boolean full;
    private volatile long writtenAt = Deadline.now();
    private boolean warnedOfNoLimit;

    MemoryLevel(String server, RedisConfig config) {
        this.server = server;
        this.config = config;
        this.evictions = new Evictions(server);
    }

    /** In bytes, or 0 if unknown. */
    public long used() {
        return used;
    }

    /** In bytes, or 0 if unknown. */
    public long limit() {
        return limit;
    }

    public boolean isSpilling() {
        return high || full;
    }

    /** Says that this gateway is sending jobs. */
    public void noteWrite() {
        writtenAt = Deadline.now();
    }

    long millisSinceWrite() {
        return Deadline.now() - writtenAt;
    }

    public Evictions evictions() {
        return evictions;
    }

    /** Whether the room above {@code spillAbove} still has some left. */
    public boolean hasHeadroom() {
        return !full && !reaches(RedisConfig.HEADROOM_LIMIT);
    }

    /** The percentage of the limit that the queue's jobs may fill. */
    public int ceilingFor(QueueConfig queue) {
        return queue.isRealTime() ? RedisConfig.HEADROOM_LIMIT : config.spillAbove();
    }

    @Nullable
    Reason obstacleFor(QueueConfig queue) {
        if (full) {
            return Reason.REDIS_OOM;
        }
        return (queue.isRealTime() ? !hasHeadroom() : high) ? Reason.REDIS_MEMORY_HIGH : null;
    }

    /** A job that was refused for want of room counts as reaching the watermark, unless it was just very large. */
    public synchronized void observe(long usedBytes, long limitBytes, boolean refusedForRoom) {
        used = usedBytes;
        limit = limitBytes;
        boolean wasHigh = high;
        high = reaches(wasHigh || refusedForRoom ? config.resumeBelow() : config.spillAbove());
        if (high && !wasHigh) {
            LOG.warn(
                    "Redis {} is at {}% of its memory limit: jobs go to the outbox until it is below {}%",
                    server, 100 * used / limit, config.resumeBelow());
        } else if (wasHigh && !high) {
            LOG.info("Redis {} has room again", server);
        }
    }

    public synchronized void observeFull(boolean isFull) {
        if (isFull && !full) {
            LOG.warn("Redis {} is full and refuses writes (OOM): jobs go to the outbox", server);
        } else if (full && !isFull) {
            LOG.info("Redis {} is no longer full", server);
        }
        full = isFull;
    }

    /** Takes the fields of {@code INFO memory}, or none if it is denied. */
    synchronized void observe(Map<String, String> info) {
        long reported = bytes(info, "maxmemory");
        long usedBytes = bytes(info, "used_memory") - bytes(info, "mem_not_counted_for_evict");
        observe(usedBytes, reported > 0 || info.isEmpty() ? reported : config.maxMemory(), false);
        if (limit == 0 && !warnedOfNoLimit) {
            String why =
                    info.isEmpty() ? "denies INFO" : "reports no memory limit (set its maxmemory, or redis.maxMemory)";
            LOG.warn("Redis {} {}, so jobs spill on OOM alone and workers get no headroom", server, why);
        }
        warnedOfNoLimit = limit == 0;
        evictions.observePolicy(info);
    }

    private boolean reaches(int percent) {
        return limit > 0 && used * 100 >= limit * percent;
    }

    private static long bytes(Map<String, String> info, String field) {
        return Long.parseLong(info.getOrDefault(field, "0"));
    }
}
