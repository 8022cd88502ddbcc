package dev.forebay.drain;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.StoredJob;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.ReplayLog.Position;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what one backlog does with each of its turns. The package's comment explains the states. */
final class QueueDrainer {
    private enum State {
        LOCKED,
        BATCH_OPEN,
        HOUSEKEEPING,
        PAUSED,
        SHORT_OF_MEMORY,
        LIMITED,
        READY
    }

    private static final int TOP_UP_JOBS = 100;
    private static final long RECHECK_MILLIS = 20;
    private static final long NOTE_HELD_MILLIS = 1000;

    final Queue queue;
    final Backlog backlog;
    private final DrainContext drain;
    private final String key;
    private final BatchSizer sizer;
    private final BatchSelector selector;
    private final ReleaseOrder order;
    private final SlotFollower slots;
    private final BatchSender sender;
    private final BatchCycle cycle;
    private final DrainReport report;
    private final Backoff backoff;

    /** Where the last turn left the backlog, if it ended as {@link Turn#CLOSED}. */
    private @Nullable Position known;

    /** Whether Redis has turned the last batch away, although its memory may look fine. */
    private boolean needsHeadroom;

    private Wait waitsFor = Wait.TIME;
    private long housekeepingAt;
    private long noteHeldAt = Long.MIN_VALUE;

    /** From when a little room below the waiting limit is worth a batch again. */
    private long smallBatchAt = Long.MIN_VALUE;

    QueueDrainer(DrainContext drain, Queue queue, Backlog backlog, QueueMetrics metrics) {
        this.drain = drain;
        this.queue = queue;
        this.backlog = backlog;
        this.key = backlog.key();
        this.sizer = new BatchSizer(queue.config().redis().timeout());
        this.selector = drain.selector().withExtraTime(sizer::extraTimeToRead);
        this.order = new ReleaseOrder(queue, key, selector, () -> node().now());
        this.slots = new SlotFollower(drain, queue, key);
        this.sender = new BatchSender(drain, queue, backlog, sizer);
        this.cycle = new BatchCycle(drain, queue, key, selector, order, sender);
        this.report = new DrainReport(queue, metrics, drain.tracing(), drain.clock());
        this.backoff = new Backoff(drain.clock());
        postponeHousekeeping();
    }

    boolean isDue() {
        return backoff.isOver();
    }

    boolean isDueForHousekeeping() {
        return drain.now() >= housekeepingAt && isDue();
    }

    boolean isFailing() {
        return report.isFailing();
    }

    /** What stood in the way of the last turn, as far as only a turn can tell. */
    Wait waitsFor() {
        return waitsFor;
    }

    /** Keeps the report current between turns. */
    void reportSleep(boolean isBlockedByMemory) {
        if (isBlockedByMemory) {
            report.blockedByMemory();
        } else {
            report.notBlocked();
        }
    }

    boolean isSendingSlowly() {
        return sender.isSlow();
    }

    /** Ends this drainer's work. Unless the backlog {@code isGone}, another drainer may take it up. */
    void finish(boolean isGone) {
        report.notBlocked();
        if (isGone) {
            report.finished();
            sender.forgetLastClosed();
            slots.finish();
        }
    }

    /** The future never fails. */
    Future<Turn> takeTurn() {
        Position last = known;
        known = null;
        waitsFor = Wait.TIME;
        if (last == null) {
            order.dropReadAhead();
        }
        RedisNode node = node();
        Future<Turn> turn = node.faultFor(queue.config()) != null
                ? withoutRedis()
                : (last != null ? succeededFuture(last) : drain.outbox().read(key))
                        .compose(at -> act(stateAt(at, node), at, node));
        return turn.recover(failure -> fail(failure, node));
    }

    private State stateAt(Position at, RedisNode node) {
        if (at.lockedByAnother()) {
            return State.LOCKED;
        }
        if (at.open() != null) {
            return State.BATCH_OPEN;
        }
        return drain.now() >= housekeepingAt ? State.HOUSEKEEPING : stateAfterHousekeeping(at, node);
    }

    private State stateAfterHousekeeping(Position at, RedisNode node) {
        if (!at.admitsAny() || !drain.isOwn().test(queue, backlog)) {
            return State.PAUSED;
        }
        if (node.obstacleFor(queue.config()) != null || needsHeadroom) {
            return State.SHORT_OF_MEMORY;
        }
        return queue.waitingLimit() > 0 ? State.LIMITED : State.READY;
    }

    private Future<Turn> act(State state, Position at, RedisNode node) {
        return switch (state) {
            case LOCKED, PAUSED -> {
                waitsFor = state == State.LOCKED ? Wait.LOCK : Wait.TIME;
                report.notBlocked();
                yield succeededFuture(Turn.IDLE);
            }
            case BATCH_OPEN -> cycle.settle(requireNonNull(at.open())).map(this::conclude);
            case HOUSEKEEPING -> keepHouse(at, node);
            case SHORT_OF_MEMORY -> topUp(at, node);
            case LIMITED -> {
                Future<Integer> room = drain.redis().room(queue, BatchLimits.JOBS);
                yield Future.join(room, slots.catchUp())
                        .compose(known -> noteHeld())
                        .compose(noted -> fill(at, node, room.result()));
            }
            case READY -> sendNext(at, node, sizer.maxRows());
        };
    }

    private Future<Turn> withoutRedis() {
        report.notBlocked();
        if (drain.now() < housekeepingAt) {
            return succeededFuture(Turn.IDLE);
        }
        postponeHousekeeping();
        return expire().map(rows -> rows > 0 ? Turn.EXPIRED : Turn.IDLE);
    }

    /** A row in doubt cannot be cancelled or expired, so it is settled without waiting for room or for its turn. */
    private Future<Turn> keepHouse(Position at, RedisNode node) {
        postponeHousekeeping();
        return selector.inDoubt(key, sizer.maxRows()).compose(rows -> {
            if (rows.isEmpty()) {
                return expire().compose(expired ->
                        expired > 0 ? succeededFuture(Turn.OUTDATED) : act(stateAfterHousekeeping(at, node), at, node));
            }
            return send(at, BatchSender.SETTLE_ONLY, rows).onSuccess(turn -> {
                // More rows may be in doubt.
                if (turn.goesOn()) {
                    housekeepingAt = Long.MIN_VALUE;
                }
            });
        });
    }

    private void postponeHousekeeping() {
        housekeepingAt = drain.now() + drain.intervals().housekeeping();
    }

    private Future<Integer> expire() {
        Duration maxAge = queue.config().maxAge();
        return maxAge == null
                ? succeededFuture(0)
                : drain.outbox()
                        .expire(key, node().now().minus(maxAge), node().assumedSkew())
                        .onSuccess(report::expired);
    }

    /** Workers that have nothing to do free no memory, so a dry queue gets a few jobs from the headroom. */
    private Future<Turn> topUp(Position at, RedisNode node) {
        needsHeadroom = false;
        backoff.waitAtLeast(RECHECK_MILLIS);
        report.blockedByMemory();
        Future<Boolean> mayTopUp = node.memory().hasHeadroom() ? drain.redis().isDry(queue) : succeededFuture(false);
        return mayTopUp.compose(may -> may ? sendReady(at, node) : succeededFuture(Turn.NO_MEMORY));
    }

    private Future<Turn> sendReady(Position at, RedisNode node) {
        int maxRows = Math.min(TOP_UP_JOBS, sizer.maxRows());
        return slots.catchUp()
                .compose(told -> order.nextReady(at, maxRows, BatchLimits.bytes(node)))
                .compose(rows -> {
                    if (rows.isEmpty()) {
                        backoff.waitLonger();
                    }
                    return send(at, RedisConfig.HEADROOM_LIMIT, rows);
                });
    }

    /** Tells every gateway that the rows wait by policy, and not for a fault. */
    private Future<Void> noteHeld() {
        if (drain.now() < noteHeldAt || report.isFailing()) {
            return succeededFuture();
        }
        noteHeldAt = drain.now() + NOTE_HELD_MILLIS;
        return drain.outbox().noteHeld(key);
    }

    /** Two commits for each job that a worker takes would be a waste, so a queue near its limit waits a moment. */
    private Future<Turn> fill(Position at, RedisNode node, int room) {
        report.notBlocked();
        long worthwhile = Math.min(BatchLimits.JOBS, queue.waitingLimit() / 4);
        if (room == 0 || (room < worthwhile && drain.now() < smallBatchAt)) {
            waitsFor = Wait.ROOM;
            return succeededFuture(Turn.HELD);
        }
        smallBatchAt = drain.now() + RECHECK_MILLIS;
        return sendNext(at, node, Math.min(room, sizer.maxRows()));
    }

    private Future<Turn> sendNext(Position at, RedisNode node, int maxRows) {
        long began = drain.now();
        return order.next(at, maxRows, BatchLimits.bytes(node))
                .onFailure(failure -> {
                    // The rows may be too many for the link to the outbox.
                    if (failure instanceof OutboxFailure late && late.timedOut()) {
                        sizer.failed(maxRows);
                    }
                })
                .compose(rows -> {
                    if (rows.isEmpty()) {
                        waitsFor = slots.anyTaken() ? Wait.SLOT : Wait.ROWS;
                    }
                    if (rows.isEmpty() && queue.config().release().groups() != null) {
                        // Every group is at its limit, and finding that out takes longer the more there are.
                        backoff.waitAtLeast(Math.max(RECHECK_MILLIS, 2 * (drain.now() - began)));
                    }
                    return send(at, node.memory().ceilingFor(queue.config()), rows);
                });
    }

    private Future<Turn> send(Position at, int ceiling, List<StoredJob> rows) {
        return rows.isEmpty()
                ? succeededFuture(Turn.IDLE)
                : cycle.run(at, ceiling, ceiling == BatchSender.SETTLE_ONLY ? rows : BatchSizer.withFewChildren(rows))
                        .map(this::conclude);
    }

    private Turn conclude(Optional<BatchCycle.Closed> closed) {
        if (closed.isEmpty()) {
            return Turn.OUTDATED;
        }
        BatchResults results = closed.get().results();
        report.closed(results);
        slots.batchClosed();
        Turn turn = results.turn();
        if (turn == Turn.CLOSED) {
            known = closed.get().position();
            if (results.changesAnyRow()) {
                backoff.reset();
            }
        } else if (turn == Turn.HELD) {
            waitsFor = Wait.ROOM;
        } else if (turn == Turn.NO_MEMORY) {
            needsHeadroom = results.needsHeadroom();
            report.blockedByMemory();
            backoff.waitLonger();
        } else if (results.failure != null) {
            report.failed(results.failure.detail());
            backoff.waitLonger();
        }
        return turn;
    }

    private Future<Turn> fail(Throwable failure, RedisNode node) {
        // A Redis that is down has been logged, and its probe says when to go on.
        if (node.faultFor(queue.config()) == null) {
            report.failed(
                    failure instanceof OutboxFailure
                            ? String.valueOf(failure.getMessage())
                            : RedisFault.describe(failure));
            backoff.waitLonger();
        }
        // Another gateway may fare better.
        return drain.outbox().releaseLock(key).transform(released -> succeededFuture(Turn.FAILED));
    }

    private RedisNode node() {
        return drain.redis().nodeOf(queue);
    }
}
