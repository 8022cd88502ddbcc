package dev.forebay.consume;

import dev.forebay.config.ServerConfig;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.redis.stream.Leases;
import dev.forebay.services.Services;
import io.vertx.core.Vertx;

/** One event loop's ways to consume streams, on connections that intake does not use. */
public record StreamConsumers(LongPolls waiting, Leases leases, ConsumerGroups groups, DeadLetters deadLetters) {
    public static StreamConsumers open(Vertx vertx, ServerConfig server, Services services) {
        RedisLinks links = new RedisLinks(vertx, services.redis());
        Leases leases = new Leases(links, services.metrics());
        // Waiting consumers may take half of the connections, so the rest stay free for senders and producers.
        int maxWaiting = Math.max(1, server.maxConnections() / 2 / server.eventLoops());
        LongPolls polls =
                new LongPolls(leases::take, services.clock(), (millis, task) -> after(vertx, millis, task), maxWaiting);
        return new StreamConsumers(polls, leases, new ConsumerGroups(links), new DeadLetters(links));
    }

    private static void after(Vertx vertx, long millis, Runnable task) {
        if (millis == 0) {
            vertx.runOnContext(turn -> task.run());
        } else {
            vertx.setTimer(millis, id -> task.run());
        }
    }
}
