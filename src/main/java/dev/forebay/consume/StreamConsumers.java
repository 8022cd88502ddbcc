package dev.forebay.consume;

import dev.forebay.config.ServerConfig;
import dev.forebay.metrics.Metrics;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.redis.stream.Leases;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Vertx;

/** One event loop's ways to consume streams, on connections that intake does not use. */
public record StreamConsumers(LongPolls waiting, Leases leases, ConsumerGroups groups, DeadLetters deadLetters) {
    public static StreamConsumers open(Vertx vertx, ServerConfig server, RedisNodes nodes, Metrics metrics) {
        RedisLinks links = new RedisLinks(vertx, nodes);
        Leases leases = new Leases(links, metrics);
        // The other half of the connections stays free for senders and producers.
        int seats = Math.max(1, server.maxConnections() / 2 / server.eventLoops());
        return new StreamConsumers(
                new LongPolls(vertx, leases, seats), leases, new ConsumerGroups(links), new DeadLetters(links));
    }
}
