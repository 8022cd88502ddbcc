package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.Reason;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.Endpoint;
import dev.forebay.redis.client.RedisFault;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What intake, or the drain, knows about one server. Safe on any thread. */
public final class RedisNode {
    private static final Logger LOG = LoggerFactory.getLogger(RedisNode.class);
    private static final RedisFault UNTRIED = new RedisFault("UNTRIED", "not reached yet");

    private static final long SKEW_NOISE_MILLIS = 20;
    private static final String PROBE_KEY = "forebay:probe";

    private final String role;
    private final RedisConfig config;
    private final Address address;
    private final MemoryLevel memory;
    private final Map<WaitConfig, RedisFault> failedWaits = new ConcurrentHashMap<>();
    private volatile String probeKey = PROBE_KEY;
    private volatile boolean retired;
    private volatile int recoveries;
    private volatile @Nullable RedisFault fault = UNTRIED;
    private long failedAt = Long.MIN_VALUE;
    private boolean causeIsLogged;

    // Redis's clock minus Deadline.now() lies between these two.
    private volatile long leastOffset;
    private volatile long greatestOffset;

    RedisNode(String role, RedisConfig config, Address address, MemoryLevel memory) {
        this.role = role;
        this.config = config;
        this.address = address;
        this.memory = memory;
    }

    public RedisConfig config() {
        return config;
    }

    public long timeoutMillis() {
        return config.timeout().toMillis();
    }

    public String address() {
        return address.toString();
    }

    public MemoryLevel memory() {
        return memory;
    }

    /** Why the server cannot be used at all, or null if it can. */
    public @Nullable RedisFault fault() {
        return fault;
    }

    /** Why the server cannot be used for this queue, whatever its memory, or null if it can. */
    public @Nullable RedisFault faultFor(QueueConfig queue) {
        RedisFault current = fault;
        return current != null || queue.waitFor() == null ? current : failedWaits.get(queue.waitFor());
    }

    /** Why the queue's jobs cannot go there now, or null if they can. */
    public @Nullable Reason obstacleFor(QueueConfig queue) {
        RedisFault current = faultFor(queue);
        return current != null ? current.reason() : memory.obstacleFor(queue);
    }

    /** The server's clock shows at least this. */
    public long earliestTime() {
        return Deadline.now() + leastOffset;
    }

    /** The server's clock shows at most this. */
    public long latestTime() {
        return Deadline.now() + greatestOffset;
    }

    /** The milliseconds that the last probe took. */
    public long roundTrip() {
        return Math.max(0, greatestOffset - leastOffset);
    }

    /** The server's clock minus this gateway's, in milliseconds. Null until the server has answered. */
    public @Nullable Long skew() {
        if (recoveries == 0) {
            return null;
        }
        long here = System.currentTimeMillis();
        // What the measurement cannot tell from 0 counts as 0, so that clocks that agree bring no noise.
        return earliestTime() - SKEW_NOISE_MILLIS > here || latestTime() + SKEW_NOISE_MILLIS < here
                ? (earliestTime() + latestTime()) / 2 - here
                : 0;
    }

    /** As {@link #skew}, but 0 if that is unknown. */
    public long assumedSkew() {
        return Objects.requireNonNullElse(skew(), 0L);
    }

    /** The server's time, by which all gateways judge a job's age. */
    public Instant now() {
        return Instant.now().plusMillis(assumedSkew());
    }

    public Endpoint endpoint() {
        return Endpoint.ofData(config, address);
    }

    /** A key that this server is responsible for, and that never exists. */
    String probeKey() {
        // The tag keeps it in the slot of the key that it is named after.
        return probeKey + ":{" + PROBE_KEY + "}";
    }

    /** The key with which gateways that cannot read packed idempotency records probe this server. */
    public String olderProbeKey() {
        return probeKey;
    }

    /** Tells a cluster's node which slots it has. */
    void serves(IntPredicate slots) {
        if (!slots.test(Slots.of(probeKey))) {
            probeKey = PROBE_KEY + ":" + Slots.tagFor(slots);
        }
    }

    /** How often the server has become usable. */
    public int recoveries() {
        return recoveries;
    }

    public boolean isRetired() {
        return retired;
    }

    /** The server is no primary any more. Should it become one again, that is another node. */
    synchronized void retire(RedisFault cause) {
        retired = true;
        fault = cause;
    }

    Set<WaitConfig> failedWaits() {
        return failedWaits.keySet();
    }

    public void waitFailed(WaitConfig wait, RedisFault cause) {
        if (failedWaits.put(wait, cause) == null) {
            LOG.warn("Redis {} does not confirm to {} that writes reach {}: {}", address, role, wait, cause.detail());
        }
    }

    void waitWorks(WaitConfig wait) {
        if (failedWaits.remove(wait) != null) {
            LOG.info("Redis {} confirms to {} again that writes reach {}", address, role, wait);
        }
    }

    public synchronized void failed(RedisFault cause) {
        if (retired) {
            return;
        }
        boolean isNew = fault == null || UNTRIED.equals(fault);
        // A timeout names no cause, so the first failure that does is worth a second line.
        boolean namesCause = !cause.is(RedisFault.TIMEOUT) && !cause.is(RedisFault.LATE);
        if (isNew || (namesCause && !causeIsLogged)) {
            causeIsLogged = namesCause;
            LOG.warn("Redis {} is unavailable to {}: {}", address(), role, cause.detail());
        }
        fault = cause;
        failedAt = Deadline.now();
    }

    synchronized void answered(long askedAt, long serverTime) {
        long now = Deadline.now();
        // If this process froze meanwhile, the reading says little about the clocks, and could expire fresh jobs.
        if (now - askedAt > timeoutMillis()) {
            return;
        }
        leastOffset = serverTime - now;
        greatestOffset = serverTime - askedAt;
        // An answer to a question from before the failure proves nothing.
        if (fault != null && !retired && askedAt > failedAt) {
            if (!UNTRIED.equals(fault)) {
                LOG.info("Redis {} is available to {} again", address(), role);
            }
            recoveries++;
            fault = null;
        }
    }
}
