package dev.forebay.redis;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.yaml.Setting;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.TailedJob;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.client.Script;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The driver of a type that is {@link Feature#DURABLE}. With its scripts, it inherits the whole delivery protocol. */
public interface DurableDriver extends QueueTail.Driver {
    Duration USUAL_LEASE = Duration.ofSeconds(30);

    /** The scripts of the protocol, around one type's Lua. */
    record Scripts(Script direct, Script replay, Script dry, Script room, Script look, Script counts, Script tail) {
        /** The type's folder has a {@code counts.lua}, a {@code tail.lua}, and a {@code queue.lua} as {@code batch.lua} describes it. */
        public static Scripts in(String folder) {
            return in(
                    folder,
                    Script.forEachQueue(folder + "/queue", "any-type/look"),
                    Script.of(folder + "/queue", "any-type/dry"));
        }

        /** For a type with cheaper ways to do what {@code look.lua} and {@code dry.lua} do for any type. */
        public static Scripts in(String folder, Script look, Script dry) {
            String queue = folder + "/queue";
            return new Scripts(
                    Script.of(queue, "any-type/direct"),
                    Script.of(queue, "any-type/replay"),
                    dry,
                    Script.of(queue, "any-type/room"),
                    look,
                    Script.of(folder + "/counts"),
                    Script.of(folder + "/tail"));
        }

        /** The same scripts, but for replays into the queue as that file defines it. */
        public Scripts replayingInto(String queue) {
            return new Scripts(direct, Script.of(queue, "any-type/replay"), dry, room, look, counts, tail);
        }
    }

    static DurableDriver of(Queue queue) {
        return (DurableDriver) queue.config().driver();
    }

    /** The settings that the scripts of every type read. A driver adds its own. Times are in milliseconds. */
    static ObjectNode commonPolicy(long waitingLimit) {
        return waitingLimit > 0 ? Json.object().put("waiting_limit", waitingLimit) : Json.object();
    }

    /** For a type whose jobs can be leased. */
    static Duration readLease(Setting entry) {
        return entry.get("consume").get("lease").duration(USUAL_LEASE, Duration.ofMillis(100), Duration.ofDays(1));
    }

    Scripts scripts();

    /** How long a worker or a consumer over HTTP has a job. */
    default Duration lease() {
        return USUAL_LEASE;
    }

    /** The entry's settings as JSON, which {@code prelude.lua} reads. */
    String policy();

    /** The queue's key, as the scripts take it. */
    default String scriptKey(Queue queue) {
        return queue.redisKey();
    }

    /** A job's data, as the script takes it. Null for a flow that the queues, as they now are, cannot take. */
    default byte @Nullable [] dataOf(Job job, Queue queue, Queues queues) {
        return job.options().isFlow() ? null : job.data();
    }

    /** A job's options, as they are stored with it. */
    default String storedOptions(JobOptions options) {
        return "";
    }

    /** What the script needs to place a job. The priority becomes part of a key, so it is text. */
    default String plan(JobOptions options) {
        ObjectNode plan =
                Json.object().put("delay", options.delay()).put("priority", Integer.toString(options.priority()));
        return (options.consumerGroup() == null ? plan : plan.put("group", options.consumerGroup())).toString();
    }

    default QueuedJobs jobs(RedisLinks links, Queue queue) {
        return QueuedJobs.NONE;
    }

    @Override
    default QueueTail tail(Queue queue, int latest) {
        return new ScriptTail(queue, latest);
    }

    /** Completes a job that the type's {@code tail.lua} has found. */
    default TailedJob tailed(TailedJob found) {
        return found;
    }
}
