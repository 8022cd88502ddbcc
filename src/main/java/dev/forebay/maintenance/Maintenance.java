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
import java.util.ArrayList;
import java.util.List;

/** Runs the periodic tasks on the calling event loop. The outbox must be open. */
public final class Maintenance {
    private final RedisIdentifier identifier;
    private final Sweeper sweeper;
    private final List<Periodic> loops = new ArrayList<>();

    public Maintenance(Vertx vertx, Services services, Outbox outbox, RedisLinks links, KnownBacklogs backlogs) {
        QueueRegistry queues = services.queues();
        Intervals intervals = services.intervals();
        identifier = new RedisIdentifier(vertx, services, outbox.destinations(), links);
        sweeper = new Sweeper(vertx, services, links, outbox, backlogs);
        Purger purger = new Purger(vertx, services, outbox.rows(), backlogs);
        loops.add(new Periodic(vertx, intervals::identify, identifier::run));
        loops.add(
                new Periodic(vertx, () -> purger.isBehind() ? intervals.drainPoll() : intervals.purge(), purger::run));
        // The rest is done once for the gateway, by way of its main outbox.
        if (services.isForSpare()) {
            return;
        }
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
        SlotSweeper slots = new SlotSweeper(vertx, queues, outbox.groups(), links);
        loops.add(new Periodic(vertx, intervals::sweep, sweeper::run));
        loops.add(new Periodic(vertx, () -> slots.pauseMillis(intervals), slots::run));
        loops.add(new Periodic(vertx, intervals::streamUpkeep, () -> streamFinder.run(queues.current())));
        loops.add(new Periodic(vertx, intervals::streamUpkeep, streams::run));
        loops.add(new Periodic(
                vertx, intervals::splitReturn, () -> backlogs.hasSplits() ? splits.run() : Future.succeededFuture()));
    }

    public void start() {
        loops.forEach(Periodic::start);
    }

    /** Completes once the Redis of each of these queues has been asked which it is. */
    public Future<?> identify(Queues queues) {
        return identifier.identifyEach(queues);
    }

    /** Stops, and tells the other outboxes not to keep idempotency windows for this gateway's. */
    public Future<Void> leave() {
        stop();
        return sweeper.leave();
    }

    public void stop() {
        loops.forEach(Periodic::stop);
    }
}
