package dev.forebay.redis;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.RedisqConfig;
import dev.forebay.queue.ReleaseConfig;
import dev.forebay.queue.StreamConfig;

/** A queue's settings, as {@code prelude.lua} takes them. Times are in milliseconds. */
final class QueuePolicy {
    private QueuePolicy() {}

    static String of(QueueConfig queue) {
        ObjectNode policy = Json.object();
        if (queue.window() > 0) {
            policy.put("window", queue.window());
        }
        ReleaseConfig.Aging aging = queue.release().aging();
        if (aging != null) {
            policy.putObject("aging")
                    .put("after", aging.after().toMillis())
                    .put("every", aging.every().toMillis())
                    .put("step", aging.step());
        }
        if (queue.type() == QueueConfig.Type.STREAM) {
            add(policy, queue.stream());
        } else if (queue.type() == QueueConfig.Type.REDISQ) {
            add(policy, queue.redisq());
            policy.put("capacity", queue.redisq().capacity(queue.release().maxWaiting()));
        }
        return policy.isEmpty() ? "{}" : policy.toString();
    }

    private static void add(ObjectNode policy, StreamConfig stream) {
        policy.put("attempts", stream.attempts())
                .put("lease", stream.lease().toMillis())
                .put("backoff", stream.backoff().toMillis())
                .put("max_backoff", stream.maxBackoff().toMillis());
        if (stream.maxAge() != null) {
            policy.put("max_age", stream.maxAge().toMillis());
        }
    }

    private static void add(ObjectNode policy, RedisqConfig redisq) {
        policy.put("job", redisq.jobKey()).put("delay", redisq.delayKey()).put("dlq", redisq.deadLetterKey());
        if (redisq.layout() == RedisqConfig.Layout.PRIORITY) {
            policy.put("priorities", redisq.prioritiesType().label());
        }
    }
}
