package dev.forebay.drain;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Periodic;
import dev.forebay.maintenance.KnownBacklogs;
import dev.forebay.maintenance.Maintenance;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.OutboxCounts.Changes;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.queue.Queues;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.Replayer;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls the outbox for the backlogs that have changed, and hands them to the {@link TurnScheduler}. */
public final class Drain extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(Drain.class);

    /** Just after a replay, another gateway may be pausing requests until its last rows clear. */
    private static final long BUSY_POLL_MILLIS = 10;

    /** While backlogs stand still, a flood of new rows must not become a flood of polls. */
    private static final long STILL_POLL_MILLIS = 50;

    private final Services services;
    private final Promise<Void> identified = Promise.promise();
    private final AtomicBoolean nudged = new AtomicBoolean();
    private volatile @Nullable Running running;

    public Drain(Services services) {
        this.services = services;
    }

    @Override
    public Future<?> start() {
        Running started = new Running();
        running = started;
        // No queue waits for another's server to answer its first probe.
        services.redis().watch(vertx);
        started.outbox.link().connect().onComplete(tried -> started.poller.start());
        return Future.succeededFuture();
    }

    @Override
    public Future<?> stop() {
        return requireNonNull(running).stop();
    }

    /** Completes once the outbox has been reached, and each Redis has been asked which it is. */
    public Future<Void> identified() {
        return identified.future();
    }

    /** Completes once the Redis of each reloaded queue has been probed, and asked which it is. Safe on any thread. */
    public Future<?> prepareFor(Queues reloaded) {
        Promise<Void> asked = Promise.promise();
        Future<Void> probed = services.redis().reload(reloaded);
        context.runOnContext(
                now -> requireNonNull(running).maintenance.identify(reloaded).onComplete(tried -> asked.complete()));
        return Future.join(probed, asked.future());
    }

    /** For a gateway that stops with an empty disk, which may never return. Safe on any thread. */
    public Future<Void> leave() {
        return Future.future(left -> context.runOnContext(
                now -> requireNonNull(running).maintenance.leave().onComplete(left)));
    }

    /** Looks for new rows now rather than at the next poll. Safe on any thread. */
    public void nudge() {
        Running current = running;
        if (current != null && nudged.compareAndSet(false, true)) {
            context.runOnContext(now -> current.hurry());
        }
    }

    /** The state that lives on the drain's event loop. */
    private final class Running {
        private final Outbox outbox = services.destinations().connect(vertx, "drain", TurnScheduler.PLACES + 1);
        private final RedisLinks links = new RedisLinks(vertx, services.redis());
        private final TurnScheduler scheduler = new TurnScheduler(
                new DrainContext(
                        vertx,
                        services.clock(),
                        services.intervals(),
                        services.tracing(),
                        outbox.replayLog(),
                        outbox.selector(),
                        outbox.surveys(),
                        services.isForSpare() ? null : outbox.groups(),
                        new Replayer(links),
                        services.destinations()::isOwn),
                services.metrics());
        private final OutboxCounts.Feed<Work> feed = outbox.counts().followWork();
        private final KnownBacklogs known = new KnownBacklogs();
        private final Merger merger = new Merger(outbox.replayLog(), known);
        private final Witness witness = new Witness(outbox.surveys());
        private final Maintenance maintenance = new Maintenance(vertx, services, outbox, links, known);
        private final Periodic poller =
                new Periodic(vertx, () -> nudged.get() ? pauseAfterNudge() : this.pause, this::poll);
        private boolean begun;
        private long pause;
        private long polledAt;
        private boolean outboxReadable = true;

        private Future<?> poll() {
            nudged.set(false);
            polledAt = services.clock().monotonicMillis();
            if (!outbox.link().isOpen()) {
                pause = BUSY_POLL_MILLIS;
                return Future.succeededFuture();
            }
            // Nothing that needs the outbox starts before it has been migrated.
            if (!begun) {
                begun = true;
                maintenance.start();
                maintenance.identify(services.queues().current()).onComplete(tried -> identified.complete());
            }
            return feed.next().compose(this::update).onComplete((busy, failure) -> {
                if (failure != null && outboxReadable) {
                    LOG.warn("The drain cannot read the outbox: {}", failure.getMessage());
                }
                outboxReadable = failure == null;
                pause = outboxReadable ? pauseWhen(busy) : services.intervals().drainPoll();
            });
        }

        private Future<Boolean> update(Changes<Work> changes) {
            return merger.merge(known.take(changes))
                    .map(scheduler::update)
                    .onSuccess(busy -> witness.tick(
                            services.clock().monotonicMillis(), known.all(), changes.witnesses(), scheduler::isHeld));
        }

        private long pauseWhen(boolean busy) {
            if (busy) {
                return BUSY_POLL_MILLIS;
            }
            return scheduler.isIdle() && merger.isIdle()
                    ? services.intervals().quietDrainPoll()
                    : services.intervals().drainPoll();
        }

        private long pauseAfterNudge() {
            long least = Math.min(pause, scheduler.hasBacklogs() ? STILL_POLL_MILLIS : BUSY_POLL_MILLIS);
            return Math.max(1, polledAt + least - services.clock().monotonicMillis());
        }

        void hurry() {
            poller.hurry(pauseAfterNudge());
        }

        Future<?> stop() {
            maintenance.stop();
            poller.stop();
            return scheduler.stop();
        }
    }
}
