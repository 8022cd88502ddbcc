package dev.forebay.redis;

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
        if (!queue.has(Feature.DURABLE)) {
            return Future.succeededFuture(Map.of());
        }
        Script.Call call = DurableDriver.of(queue).scripts().counts().call();
        return links.ask(queue, call.offer("inbox", queue.inboxKey() == null ? "" : queue.inboxKey() + ":"))
                .map(reply -> {
                    Map<String, Long> byState = new LinkedHashMap<>();
                    reply.forEach((state, jobs) -> byState.put(state, jobs.toLong()));
                    return byState;
                });
    }
}
