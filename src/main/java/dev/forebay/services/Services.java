package dev.forebay.services;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Clock;
import dev.forebay.base.Intervals;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Destinations;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.topology.RedisNodes;
import dev.forebay.tracing.Tracing;
import org.jspecify.annotations.Nullable;

/** What intake, the drain and the two ports are given. The drain's differs in having its own view of Redis.
 *
 * @param destinations of the main outbox: Postgres if that is configured, and otherwise the disk
 * @param spare of the disk, where it stands behind Postgres
 */
public record Services(
        QueueRegistry queues,
        Destinations destinations,
        @Nullable Destinations spare,
        RedisNodes redis,
        Metrics metrics,
        Tracing tracing,
        Clock clock,
        Intervals intervals) {
    public Services forDrain() {
        return new Services(queues, destinations, spare, redis.forDrain(), metrics, tracing, clock, intervals);
    }

    /** For a part that works on the spare outbox as it would on the main one. */
    public Services forSpare() {
        return new Services(queues, requireNonNull(spare), spare, redis, metrics, tracing, clock, intervals);
    }

    public boolean isForSpare() {
        return destinations.equals(spare);
    }
}
