package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether one server may delete keys to make room, and how many it has. Safe on any thread. */
public final class Evictions {
    private static final Logger LOG = LoggerFactory.getLogger(Evictions.class);
    private static final String NONE = "noeviction";
    private static final long COUNT_EVERY_MILLIS = 2000;

    private final String server;
    private volatile String policy = NONE;
    private volatile @Nullable Long total;
    private volatile @Nullable Long roseAt;
    private long countAt = Long.MIN_VALUE;

    Evictions(String server) {
        this.server = server;
    }

    public String policy() {
        return policy;
    }

    public boolean areAllowed() {
        return !policy.equals(NONE);
    }

    /** The other policies that evict take only keys that expire, which no job does. */
    public boolean mayTakeJobs() {
        return areAllowed() && !policy.startsWith("volatile");
    }

    /** Keys of any kind, since the server's start or the last reset of its statistics. Null if it has not said. */
    public @Nullable Long total() {
        return total;
    }

    /** Null unless this gateway has seen the total rise when that may have cost jobs. */
    public @Nullable Long millisSinceLast() {
        Long at = roseAt;
        return at == null ? null : Deadline.now() - at;
    }

    /** Takes the fields of {@code INFO memory}. */
    synchronized void observePolicy(Map<String, String> info) {
        boolean wereAllowed = areAllowed();
        policy = info.getOrDefault("maxmemory_policy", NONE);
        if (areAllowed() && !wereAllowed) {
            String danger = "when full it silently DELETES jobs and locks. Set it to noeviction";
            LOG.error("Redis {} has maxmemory-policy {}: {}", server, policy, danger);
        }
    }

    /** Gives whether the caller is to ask for the total. The policy may have been another between two probes. */
    synchronized boolean takeTurnToCount() {
        boolean isDue = Deadline.now() >= countAt;
        countAt = isDue ? Deadline.now() + COUNT_EVERY_MILLIS : countAt;
        return isDue;
    }

    /** Takes the fields of {@code INFO stats}. */
    synchronized void observeTotal(Map<String, String> info) {
        Long before = total;
        String evicted = info.get("evicted_keys");
        Long now = evicted == null ? null : Long.valueOf(evicted);
        if (before != null && now != null && now > before && (mayTakeJobs() || !areAllowed())) {
            roseAt = Deadline.now();
        }
        total = now;
    }
}
