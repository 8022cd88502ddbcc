package dev.forebay.drain;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.base.Intervals;
import dev.forebay.maintenance.Maintenance;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.Replayer;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the queues that have pending rows, and gives them turns. */
public final class Drain extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(Drain.class);
    private static final int CONCURRENT_QUEUES = 4;
    /** A batch that takes long on its way gives up its place among those, up to this many queues in all. */
    private static final int CONCURRENT_WITH_SLOW = 16;

    private static final long IDLE_POLL_MILLIS = 100;

    /** Just after a replay, another gateway may be holding requests until its last rows clear. */
    private static final long BUSY_POLL_MILLIS = 10;

    private static final long BUSY_FOR_MILLIS = 1000;

    private final QueueRegistry queues;
    private final Intervals intervals;
    private final Metrics metrics;
    private final RedisNodes redis;
    private final Destinations destinations;
    private final Promise<Void> identified = Promise.promise();
    private final AtomicBoolean nudged = new AtomicBoolean();
    private volatile @Nullable Running running;

    public Drain(
            QueueRegistry queues, Metrics metrics, RedisNodes redis, Destinations destinations, Intervals intervals) {
        this.destinations = destinations;
        this.queues = queues;
        this.intervals = intervals;
        this.metrics = metrics;
        this.redis = redis;
    }

    @Override
    public Future<?> start() {
        Running started = new Running();
        running = started;
        // No queue waits for another's server to answer its first probe.
        redis.watch(vertx);
        started.outbox.connect().onComplete(tried -> started.poll());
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

    /** Looks for new rows now rather than at the next poll. Safe on any thread. */
    public void nudge() {
        Running current = running;
        if (current != null && nudged.compareAndSet(false, true)) {
            context.runOnContext(now -> current.hurry());
        }
    }

    /** The state that lives on the drain's event loop. */
    private final class Running {
        private final Outbox outbox = destinations.connect(vertx, "drain", CONCURRENT_QUEUES + 1);
        private final OutboxCounts counts = outbox.counts();
        private final RedisLinks links = new RedisLinks(vertx, redis);
        private final DrainStores stores =
                new DrainStores(outbox.replayLog(), outbox.selector(), new Replayer(links), destinations);
        private final Waker waker = new Waker(stores.ledger());
        private final Map<String, QueueDrainer> drainers = new HashMap<>();
        private final Set<QueueDrainer> inLine = new LinkedHashSet<>();
        private final Map<QueueDrainer, Future<?>> atWork = new HashMap<>();
        private final Set<String> failingMerges = new HashSet<>();
        private final Maintenance maintenance =
                new Maintenance(vertx, queues, destinations, outbox, links, metrics, intervals);
        private boolean begun;
        private long pollTimer = -1;
        private long polledAt;
        private long busyUntil = Long.MIN_VALUE;
        private boolean outboxReadable = true;
        private boolean stopping;

        /** Nothing that needs the outbox starts before it has been migrated. */
        private void begin() {
            begun = true;
            maintenance.start().onComplete(tried -> identified.complete());
        }

        void poll() {
            if (stopping) {
                return;
            }
            nudged.set(false);
            polledAt = Deadline.now();
            if (!outbox.isOpen()) {
                pollTimer = vertx.setTimer(BUSY_POLL_MILLIS, id -> poll());
                return;
            }
            if (!begun) {
                begin();
            }
            counts.work().compose(this::mergeBacklogs).onComplete(result -> {
                if (result.succeeded()) {
                    lineUp(result.result());
                } else if (outboxReadable) {
                    LOG.warn(
                            "The drain cannot read the outbox: {}",
                            result.cause().getMessage());
                }
                outboxReadable = result.succeeded();
                boolean busy = outboxReadable && Deadline.now() < busyUntil;
                pollTimer = vertx.setTimer(busy ? BUSY_POLL_MILLIS : IDLE_POLL_MILLIS, id -> poll());
            });
        }

        /** A nudge helps only a queue that the drain does not know of, so a flood of them costs no more polls. */
        void hurry() {
            if (drainers.isEmpty() && vertx.cancelTimer(pollTimer)) {
                pollTimer = vertx.setTimer(Math.max(1, polledAt + BUSY_POLL_MILLIS - Deadline.now()), id -> poll());
            }
        }

        Future<?> stop() {
            stopping = true;
            maintenance.stop();
            vertx.cancelTimer(pollTimer);
            return Future.join(List.copyOf(atWork.values()))
                    .transform(finished -> stores.ledger().releaseLock(null))
                    .otherwiseEmpty();
        }

        /**
         * Gives the work that is left. A queue waits until the rows of an unmerged backlog have joined its own, to keep their order.
         */
        private Future<List<OutboxCounts.Work>> mergeBacklogs(List<OutboxCounts.Work> found) {
            Set<String> merging = new HashSet<>();
            List<Future<Boolean>> merges = found.stream()
                    .map(OutboxCounts.Work::backlog)
                    .filter(backlog -> backlog.relation() == Backlog.Relation.UNMERGED)
                    .map(unmerged -> merge(unmerged).map(more -> more && merging.add(unmerged.name())))
                    .toList();
            return Future.join(merges)
                    .map(merged -> found.stream()
                            .filter(work -> !merging.contains(work.backlog().name()))
                            .toList());
        }

        private Future<Boolean> merge(Backlog unmerged) {
            return stores.ledger()
                    .merge(unmerged)
                    .onSuccess(more -> failingMerges.remove(unmerged.key()))
                    .otherwise(failure -> {
                        if (failingMerges.add(unmerged.key())) {
                            LOG.warn(
                                    "The rows of {} cannot join {} yet: {}",
                                    unmerged.label(),
                                    unmerged.name(),
                                    failure.getMessage());
                        }
                        return false;
                    });
        }

        private void lineUp(List<OutboxCounts.Work> found) {
            Set<String> pending = found.stream()
                    .filter(OutboxCounts.Work::hasPending)
                    .map(OutboxCounts.Work::backlog)
                    .filter(Backlog::isForHere)
                    .map(Backlog::key)
                    .collect(Collectors.toSet());
            drainers.entrySet().removeIf(entry -> {
                QueueDrainer drainer = entry.getValue();
                boolean drained = !pending.contains(entry.getKey()) && !atWork.containsKey(drainer);
                if (drained) {
                    inLine.remove(drainer);
                    drainer.finish();
                }
                return drained;
            });
            for (OutboxCounts.Work work : found) {
                // Rows for a destination that this gateway does not have are left to one that does.
                Queue queue = work.backlog().queue();
                if (queue != null && work.backlog().isForHere() && queue.has(Feature.DURABLE)) {
                    lineUp(queue, work);
                }
            }
            giveTurns();
        }

        private void lineUp(Queue queue, OutboxCounts.Work work) {
            if (work.firstDue() != null
                    && waker.wakeDue(
                            queue,
                            work.backlog().key(),
                            work.firstDue(),
                            redis.of(queue).now())) {
                busyUntil = Deadline.now() + BUSY_FOR_MILLIS;
            }
            if (work.hasPending()) {
                QueueDrainer drainer = drainers.computeIfAbsent(
                        work.backlog().key(),
                        absent -> new QueueDrainer(vertx, queue, work.backlog(), stores, metrics.of(queue.config())));
                if (drainer.isDue() && !atWork.containsKey(drainer)) {
                    inLine.add(drainer);
                }
            }
        }

        private boolean hasFreePlace() {
            long slow = atWork.keySet().stream()
                    .filter(QueueDrainer::isSendingSlowly)
                    .count();
            return atWork.size() - slow < CONCURRENT_QUEUES && atWork.size() < CONCURRENT_WITH_SLOW;
        }

        private void giveTurns() {
            while (!stopping && hasFreePlace() && !inLine.isEmpty()) {
                QueueDrainer drainer = inLine.iterator().next();
                inLine.remove(drainer);
                Future<Boolean> turn = drainer.takeTurn();
                atWork.put(drainer, turn);
                turn.onSuccess(progressed -> context.runOnContext(next -> {
                    atWork.remove(drainer);
                    if (progressed) {
                        busyUntil = Deadline.now() + BUSY_FOR_MILLIS;
                        inLine.add(drainer);
                    }
                    giveTurns();
                }));
            }
        }
    }
}
