package dev.forebay.redis;

import dev.forebay.job.Split;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;

/** How many jobs a queue has in Redis. */
public record QueueCounts(RedisLinks links) {
    /** Under the names that its type of queue uses. Fails at once while the server is known to be down. */
    public Future<Map<String, Long>> of(Queue queue) {
        return queue.has(Feature.DURABLE) ? count(queue, "") : Future.succeededFuture(Map.of());
    }

    public Future<Map<String, Long>> of(Queue queue, Split split) {
        return count(queue, split.id());
    }

    private Future<Map<String, Long>> count(Queue queue, String split) {
        Script counts = DurableDriver.of(queue).scripts().counts();
        return links.ask(queue, counts.call().offer("split", split)).map(reply -> {
            Map<String, Long> byState = new LinkedHashMap<>();
            reply.forEach((state, jobs) -> byState.put(state, jobs.toLong()));
            return byState;
        });
    }
}
