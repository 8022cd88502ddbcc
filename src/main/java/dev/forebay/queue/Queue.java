package dev.forebay.queue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.store.HashTag;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.store.SentinelConfig;
import dev.forebay.job.Job;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One queue, by the name that callers and the outbox know it under. */
public record Queue(String name, QueueConfig config) {
    /** The most jobs that may be ready in Redis, while the rest wait in the outbox; 0 for any number. */
    public long waitingLimit() {
        return config.driver().waitingLimit();
    }

    public boolean has(Feature feature) {
        return config.type().has(feature);
    }

    /** The name that workers and consumers use. */
    public String redisName() {
        return Objects.requireNonNullElse(config.redisName(), name);
    }

    /** A stream's key, a channel, or what every key of a BullMQ queue starts with. */
    public String redisKey() {
        return config.driver().prefix() == null ? redisName() : config.driver().prefix() + ":" + redisName();
    }

    /** What Forebay's own keys for the queue are named after. */
    public String slotKey() {
        return config.driver().slotKey(redisKey());
    }

    /** What the keys of a mirror start with. A type without a prefix has them among Forebay's own. */
    public String mirrorKey(String id) {
        return (config.driver().prefix() == null ? "forebay:" : "") + redisKey() + "-mirror-" + id;
    }

    /** What tells a script where a job and its copies go. */
    public ObjectNode guardOf(Job.Diversion diversion) {
        ObjectNode guard = Json.object();
        if (diversion.split() != null) {
            guard.put("split", diversion.split());
        }
        diversion.mirrors().forEach(id -> guard.withArrayProperty("mirrors").add(mirrorKey(id) + ":"));
        return guard;
    }

    /** Null without an inbox, and else what its keys start with. */
    public @Nullable String inboxKey() {
        String inbox = config.driver().inbox();
        return inbox == null ? null : config.driver().prefix() + ":" + inbox;
    }

    /** With its Redis, this is where its jobs go. Outboxes store it, so its form never changes. */
    public String target() {
        return config.type().label() + " " + redisKey();
    }

    /** How its Redis is known until it answers. Outboxes store it too. */
    public String serverAddress() {
        RedisConfig redis = config.redis();
        SentinelConfig sentinel = redis.sentinel();
        return redis.seeds().get(0) + (sentinel == null ? "" : "/" + sentinel.master()) + "/" + redis.database();
    }

    public boolean hasDestinationOf(Queue other) {
        return target().equals(other.target()) && serverAddress().equals(other.serverAddress());
    }

    /** Why one script, run as for the root's queue, could not write to this one as its settings ask; else null. */
    public @Nullable String clashInFlowOf(Queue root) {
        if (waitingLimit() > 0) {
            return "is a queue with maxWaiting, which takes jobs one at a time, and so could not take a flow whole";
        } else if (!serverAddress().equals(root.serverAddress())) {
            return "is on another Redis than the root's queue, so the flow could not be written atomically";
        } else if (config.redis().mode() == RedisConfig.Mode.CLUSTER
                && !Objects.equals(HashTag.of(slotKey()), HashTag.of(root.slotKey()))) {
            return "has another hash tag than the root's queue, and on a cluster a flow can be written atomically only within one slot";
        }
        boolean waitsAlike = config.waitFor() == null || config.waitFor().equals(root.config.waitFor());
        return waitsAlike ? null : "has a `wait` that the root's queue lacks, and a flow is confirmed as a whole";
    }

    /** In a cluster, a script can only reach the keys of one slot. */
    boolean fitsOneSlot() {
        return config.redis().mode() != RedisConfig.Mode.CLUSTER
                || (HashTag.of(slotKey()) != null && config.driver().sharesOneSlot());
    }
}
