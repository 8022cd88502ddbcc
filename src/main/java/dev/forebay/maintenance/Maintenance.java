package dev.forebay.maintenance;

import dev.forebay.base.Intervals;
import dev.forebay.base.Periodic;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.queue.Queues;
import dev.forebay.redis.RedisLinks;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;

/** Runs the periodic tasks on the calling event loop. The outbox must be open. */
public final class Maintenance {
    private final RedisIdentifier identifier;
    private final List<Periodic> loops;

    public Maintenance(Vertx vertx, Services services, Outbox outbox, RedisLinks links, KnownBacklogs backlogs) {
        QueueRegistry queues = services.queues();
        Intervals intervals = services.intervals();
        identifier = new RedisIdentifier(vertx, services, outbox.destinations(), links);
        Purger purger = new Purger(vertx, services, outbox.rows(), backlogs);
        Sweeper sweeper = new Sweeper(vertx, services, links, outbox, backlogs);
        StreamUpkeep streams = new StreamUpkeep(
                vertx,
                queues,
                links,
                outbox.writer(),
                new StreamGauges(services.metrics(), links.nodes().streams()));
        QueueFinder streamFinder = new QueueFinder(
                vertx,
                links,
                QueueFinder.STREAMS,
                stream -> links.nodes().streams().found().add(stream.name()));
        SplitReturner splits = new SplitReturner(outbox.splits(), links);
        loops = List.of(
                new Periodic(vertx, intervals::identify, identifier::run),
                new Periodic(vertx, intervals::sweep, sweeper::run),
                new Periodic(vertx, intervals::streamUpkeep, () -> streamFinder.run(queues.current())),
                new Periodic(vertx, intervals::streamUpkeep, streams::run),
                new Periodic(vertx, () -> purger.isBehind() ? intervals.drainPoll() : intervals.purge(), purger::run),
                new Periodic(
                        vertx,
                        intervals::splitReturn,
                        () -> backlogs.hasSplits() ? splits.run() : Future.succeededFuture()));
    }

    public void start() {
        loops.forEach(Periodic::start);
    }

    /** Completes once the Redis of each of these queues has been asked which it is. */
    public Future<?> identify(Queues queues) {
        return identifier.identifyEach(queues);
    }

    public void stop() {
        loops.forEach(Periodic::stop);
    }
}
