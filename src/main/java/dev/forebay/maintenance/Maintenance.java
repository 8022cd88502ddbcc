package dev.forebay.maintenance;

import dev.forebay.base.Intervals;
import dev.forebay.base.Periodic;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;

/** Runs the periodic tasks on the calling event loop. The outbox must be open. */
public final class Maintenance {
    private final RedisIdentifier identifier;
    private final List<Periodic> loops;

    public Maintenance(
            Vertx vertx,
            QueueRegistry queues,
            Destinations destinations,
            Outbox outbox,
            RedisLinks links,
            Metrics metrics,
            Intervals intervals) {
        identifier = new RedisIdentifier(vertx, queues, destinations, outbox, links);
        Purger purger = new Purger(vertx, queues, outbox, metrics);
        loops = List.of(
                new Periodic(vertx, intervals::identify, identifier::run),
                new Periodic(
                        vertx,
                        intervals::sweep,
                        new Sweeper(vertx, queues, links, outbox, intervals.receiptGrace())::run),
                new Periodic(
                        vertx,
                        intervals::streamUpkeep,
                        new StreamUpkeep(vertx, queues, links, outbox.writer(), metrics)::run),
                new Periodic(vertx, () -> purger.isBehind() ? intervals.drainPoll() : intervals.purge(), purger::run),
                new Periodic(vertx, intervals::splitReturn, new SplitReturner(queues, outbox.splits(), links)::run));
    }

    /** Completes once each Redis has been asked which it is. */
    public Future<?> start() {
        loops.forEach(Periodic::start);
        return identifier.identifyEach();
    }

    public void stop() {
        loops.forEach(Periodic::stop);
    }
}
