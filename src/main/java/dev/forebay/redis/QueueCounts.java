package dev.forebay.redis;

import dev.forebay.job.Split;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;

/** How many jobs a queue holds in Redis. */
public final class QueueCounts {
    private final RedisLinks links;

    public QueueCounts(RedisLinks links) {
        this.links = links;
    }

    /** Under the names that its type of queue uses. Fails at once while the server is known to be down. */
    public Future<Map<String, Long>> of(Queue queue) {
        return queue.has(Feature.DURABLE) ? count(queue) : Future.succeededFuture(Map.of());
    }

    public Future<Map<String, Long>> of(Queue queue, Split split) {
        return count(queue, split.id());
    }

    private Future<Map<String, Long>> count(Queue queue, Object... arguments) {
        return DurableDriver.of(queue)
                .scripts()
                .counts()
                .call(links, queue, arguments)
                .map(reply -> {
                    Map<String, Long> counts = new LinkedHashMap<>();
                    for (int i = 0; i < reply.size(); i += 2) {
                        counts.put(reply.get(i).toString(), reply.get(i + 1).toLong());
                    }
                    return counts;
                });
    }
}
