package dev.forebay.services;

import dev.forebay.base.Clock;
import dev.forebay.base.Intervals;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Destinations;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.topology.RedisNodes;

/** What intake, the drain and the two ports are given. The drain's differs in having its own view of Redis. */
public record Services(
        QueueRegistry queues,
        Destinations destinations,
        RedisNodes redis,
        Metrics metrics,
        Clock clock,
        Intervals intervals) {
    public Services forDrain() {
        return new Services(queues, destinations, redis.forDrain(), metrics, clock, intervals);
    }
}
