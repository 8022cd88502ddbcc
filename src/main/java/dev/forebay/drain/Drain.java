package dev.forebay.drain;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Periodic;
import dev.forebay.maintenance.Maintenance;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.queue.Queues;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.Replayer;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls the outbox for backlogs, and hands them to the {@link TurnScheduler}. */
public final class Drain extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(Drain.class);

    /** Just after a replay, another gateway may be pausing requests until its last rows clear. */
    private static final long BUSY_POLL_MILLIS = 10;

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
                        outbox.replayLog(),
                        outbox.selector(),
                        new Replayer(links),
                        services.destinations()::isOwn),
                services.metrics());
        private final Set<String> failingMerges = new HashSet<>();
        private final Maintenance maintenance = new Maintenance(vertx, services, outbox, links);
        private final Periodic poller = new Periodic(vertx, () -> this.pause, this::poll);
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
            Future<List<Work>> found = outbox.counts().work().compose(this::mergeBacklogs);
            return found.map(scheduler::update).onComplete((busy, failure) -> {
                if (failure != null && outboxReadable) {
                    LOG.warn("The drain cannot read the outbox: {}", failure.getMessage());
                }
                outboxReadable = failure == null;
                pause = outboxReadable && busy
                        ? BUSY_POLL_MILLIS
                        : services.intervals().drainPoll();
            });
        }

        /** A nudge helps only a queue that the drain does not know of, so a flood of them costs no more polls. */
        void hurry() {
            if (!scheduler.hasBacklogs()) {
                poller.hurry(Math.max(
                        1, polledAt + BUSY_POLL_MILLIS - services.clock().monotonicMillis()));
            }
        }

        Future<?> stop() {
            maintenance.stop();
            poller.stop();
            return scheduler.stop();
        }

        /** Leaves out each queue with an unmerged backlog whose rows have yet to join its own, to keep their order. */
        private Future<List<Work>> mergeBacklogs(List<Work> found) {
            Set<String> merging = new HashSet<>();
            List<Future<Boolean>> merges = found.stream()
                    .map(Work::backlog)
                    .filter(backlog -> backlog.relation() == Backlog.Relation.UNMERGED)
                    .map(unmerged -> merge(unmerged).map(more -> more && merging.add(unmerged.name())))
                    .toList();
            return Future.join(merges)
                    .map(merged -> found.stream()
                            .filter(work -> !merging.contains(work.backlog().name()))
                            .toList());
        }

        private Future<Boolean> merge(Backlog unmerged) {
            return outbox.replayLog()
                    .merge(unmerged)
                    .onSuccess(more -> failingMerges.remove(unmerged.key()))
                    .otherwise(failure -> {
                        if (failingMerges.add(unmerged.key())) {
                            String cause = failure.getMessage();
                            LOG.warn("The rows of {} cannot join {} yet: {}", unmerged.label(), unmerged.name(), cause);
                        }
                        return false;
                    });
        }
    }
}
