package dev.forebay.redis;

import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Split;
import dev.forebay.redis.client.Script;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How many jobs a queue, or one of its splits, has in Redis. */
public record QueueCounts(RedisLinks links) {
    /** Under the names that its type of queue uses. Fails at once while the server is known to be down. */
    public Future<Map<String, Long>> of(Queue queue, @Nullable Split split) {
        if (!queue.has(Feature.DURABLE)) {
            return Future.succeededFuture(Map.of());
        }
        Script.Call call = DurableDriver.of(queue).scripts().counts().call();
        return links.ask(queue, call.offer("split", split == null ? "" : split.id()))
                .map(reply -> {
                    Map<String, Long> byState = new LinkedHashMap<>();
                    reply.forEach((state, jobs) -> byState.put(state, jobs.toLong()));
                    return byState;
                });
    }
}
