package dev.forebay.consume;

import dev.forebay.config.ServerConfig;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.redis.stream.Leases;
import dev.forebay.services.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.Semaphore;

/** One event loop's ways to consume streams, on connections that intake does not use. */
public record StreamConsumers(LongPolls waiting, Leases leases, ConsumerGroups groups, DeadLetters deadLetters) {
    private record RedisLooks(Leases leases) implements QuietGroups.Looks {
        @Override
        public Object serverOf(Queue stream) {
            return leases.links().nodes().of(stream);
        }

        @Override
        public Future<List<Leases.Sight>> look(List<Leases.Look> looks) {
            return leases.look(looks);
        }
    }

    /** Each request that waits takes one of the {@code places}. */
    public static StreamConsumers open(Vertx vertx, ServerConfig server, Services services, Semaphore places) {
        RedisLinks links = new RedisLinks(vertx, services.redis());
        Leases leases = new Leases(links, services.metrics());
        QuietGroups quiet = new QuietGroups(new RedisLooks(leases), server.eventLoops());
        Context context = vertx.getOrCreateContext();
        services.redis().streams().onWrite(stream -> {
            if (quiet.watches(stream)) {
                context.runOnContext(now -> quiet.wakeAll(stream));
            }
        });
        LongPolls polls = new LongPolls(
                leases::take, quiet, services.clock(), (millis, task) -> after(vertx, millis, task), places);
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
