package dev.forebay.manage;

import dev.forebay.outbox.DeferredJobs;
import dev.forebay.queue.Queue;
import dev.forebay.redis.IdempotencyWindows;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Optional;

/** Everything that this package asks of Redis. It decides nothing, so a test can stand in for it. */
class RedisJobs {
    private final RedisLinks links;

    RedisJobs(RedisLinks links) {
        this.links = links;
    }

    QueuedJobs of(Queue queue) {
        return QueuedJobs.of(links, queue);
    }

    /** If the row repeats a job that has been in Redis, gives what that job's id has after the key's id. */
    Future<Optional<String>> suffixOfOriginal(Queue queue, DeferredJobs.Keyed row) {
        return new IdempotencyWindows(links).covers(queue, row.key(), row.arrivedAt(), row.skew());
    }

    boolean isReachable(Queue queue) {
        return links.nodes().of(queue).fault() == null;
    }

    Instant now(Queue queue) {
        return links.nodes().of(queue).now();
    }
}
