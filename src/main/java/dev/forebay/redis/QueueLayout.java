package dev.forebay.redis;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.JobOptions;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.redis.bullmq.BullJobs;
import io.vertx.redis.client.Request;
import java.util.function.Function;

/** How one type of queue lives in Redis: its scripts, and the forms in which they take a job's options. */
public record QueueLayout(
        QueueScript direct,
        QueueScript replay,
        QueueScript dry,
        QueueScript room,
        QueueScript counts,
        Function<JobOptions, String> storedOptions,
        Function<JobOptions, String> plan) {
    /** These define what the other scripts of their type build on, and touch no key. */
    public static final QueueScript BULLMQ_BASE =
            QueueScript.of("bullmq/scores", "bullmq/splits", "bullmq/aging", "bullmq/deduplication", "bullmq/queue");

    public static final QueueScript STREAM_BASE = QueueScript.of("stream/keys");
    public static final QueueScript REDISQ_BASE = QueueScript.of("redisq/queue");

    private static final QueueLayout BULLMQ =
            around(BULLMQ_BASE.and("bullmq/diverting"), "bullmq/counts", BullJobs::storedOptions, BullJobs::plan);
    private static final QueueLayout STREAM = around(
            STREAM_BASE.and("stream/retention", "stream/queue"),
            "stream/counts",
            options -> "",
            QueueLayout::plainPlan);
    private static final QueueLayout REDISQ =
            around(REDISQ_BASE, "redisq/counts", options -> "", QueueLayout::plainPlan);

    static QueueLayout of(Queue queue) {
        return switch (queue.config().type()) {
            case BULLMQ -> BULLMQ;
            case STREAM -> STREAM;
            case REDISQ -> REDISQ;
            case PUBSUB -> throw new IllegalArgumentException("A channel holds no jobs");
        };
    }

    static String receiptsKey(Queue queue) {
        return ownKey(queue, "receipts");
    }

    static String replayKey(Queue queue) {
        return ownKey(queue, "replay");
    }

    static String holdsKey(Queue queue) {
        return ownKey(queue, "holds");
    }

    public static String marksKey(Queue queue) {
        return ownKey(queue, "marks");
    }

    /**
     * Adds the keys that every script takes. The fifth never exists. While a slot migrates, its node turns away a
     * command with a missing key, so no script runs on half of a queue.
     */
    static Request withKeys(Request script, Queue queue) {
        return script.arg(7)
                .arg(receiptsKey(queue))
                .arg(replayKey(queue))
                .arg(queue.redisKey() + (queue.config().type() == QueueConfig.Type.BULLMQ ? ":" : ""))
                .arg(marksKey(queue))
                .arg(ownKey(queue, "absent"))
                .arg(ownKey(queue, "earlier-marks"))
                .arg(holdsKey(queue));
    }

    /** Adds the keys that {@code marks/prelude.lua} takes. */
    static Request withKeysOfMarks(Request script, Queue queue) {
        return script.arg(4)
                .arg(marksKey(queue))
                .arg(ownKey(queue, "earlier-marks"))
                .arg(holdsKey(queue))
                .arg(ownKey(queue, "absent"));
    }

    /** Several queues may feed one in Redis. Each has its own batch numbers, so each needs its own keys. */
    private static String ownKey(Queue queue, String purpose) {
        String redisName = queue.config().redisName();
        String alias = redisName == null || redisName.equals(queue.name()) ? "" : ":" + queue.name();
        return "forebay:" + queue.slotKey() + ":" + purpose + alias;
    }

    private static QueueLayout around(
            QueueScript queue,
            String counts,
            Function<JobOptions, String> storedOptions,
            Function<JobOptions, String> plan) {
        return new QueueLayout(
                queue.and("memory", "marks/scores", "marks/windows", "marks/holds", "batch", "direct"),
                queue.and("memory", "marks/scores", "marks/windows", "marks/holds", "batch", "replay"),
                queue.and("dry"),
                queue.and("room"),
                queue.and(counts),
                storedOptions,
                plan);
    }

    /** The priority becomes part of a key, so it is text. */
    private static String plainPlan(JobOptions options) {
        ObjectNode plan =
                Json.object().put("delay", options.delay()).put("priority", Integer.toString(options.priority()));
        return (options.consumerGroup() == null ? plan : plan.put("group", options.consumerGroup())).toString();
    }
}
