package dev.forebay.drain;

import dev.forebay.base.Deadline;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.job.Job;
import dev.forebay.job.Reason;
import dev.forebay.job.StoredJob;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.Replayer;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Replays one backlog, a batch per turn: select, commit the batch, send it, apply its results. */
final class QueueDrainer {
    private static final int TOP_UP_JOBS = 100;
    private static final long BLOCKED_RETRY_MILLIS = 20;
    private static final long FIRST_BACKOFF_MILLIS = 50;
    private static final long MAX_BACKOFF_MILLIS = 500;
    private static final long HOUSEKEEPING_MILLIS = 1000;
    private static final long FEED_MILLIS = 20;
    private static final Future<Boolean> NO_PROGRESS = Future.succeededFuture(false);

    /** The next batch's rows, read while Redis takes the last. They hold only if the queue is then at this revision. */
    private record ReadAhead(long revision, Future<List<StoredJob>> rows) {}

    private final Queue queue;
    private final String key;
    private final Destinations destinations;
    private final BatchSizer pace;
    private final BatchSender sender;
    private final ReplayLog ledger;
    private final BatchSelector selector;
    private final Replayer redis;
    private final DrainReport report;
    private final ReleaseOrder order;

    /** Where the last turn left the queue, if this gateway knows. */
    private ReplayLog.@Nullable Position known;

    private ReplayLog.@Nullable Batch lastClosed;
    private @Nullable ReadAhead readAhead;
    private boolean headDoesNotFit;
    private long backoff = FIRST_BACKOFF_MILLIS;
    private long dueAt = Long.MIN_VALUE;
    private long nextFeedAt = Long.MIN_VALUE;
    private long noteHeldAt = Long.MIN_VALUE;
    private long housekeepingAt = Deadline.now() + HOUSEKEEPING_MILLIS;

    QueueDrainer(Vertx vertx, Queue queue, Backlog backlog, DrainStores stores, QueueMetrics metrics) {
        this.queue = queue;
        this.destinations = stores.destinations();
        this.key = backlog.key();
        this.pace = new BatchSizer(queue.config().redis().timeout());
        this.sender = new BatchSender(vertx, queue, backlog, stores, pace);
        this.ledger = stores.ledger();
        this.selector = stores.selector().withExtraTime(pace::extraTimeToRead);
        this.redis = stores.redis();
        this.order =
                new ReleaseOrder(queue, key, selector, () -> redis.nodeOf(queue).now());
        this.report = new DrainReport(queue, metrics);
    }

    boolean isDue() {
        return Deadline.now() >= dueAt;
    }

    boolean isSendingSlowly() {
        return sender.isSlow();
    }

    void finish() {
        report.finished();
        if (lastClosed != null && redis.nodeOf(queue).fault() == null) {
            sender.forget(lastClosed);
        }
    }

    /** Gives whether another turn should follow at once. The future never fails. */
    Future<Boolean> takeTurn() {
        ReplayLog.Position position = known;
        known = null;
        if (position == null) {
            readAhead = null;
        }
        RedisNode node = redis.nodeOf(queue);
        Future<Boolean> turn;
        if (node.faultFor(queue.config()) != null) {
            report.notBlocked();
            turn = isHousekeepingDue() ? expire() : NO_PROGRESS;
        } else {
            turn = (position != null ? Future.succeededFuture(position) : ledger.read(key))
                    .compose(at -> continueFrom(at, node));
        }
        return turn.recover(failure -> {
            // A Redis that is down has been logged, and its probe says when to go on.
            if (node.faultFor(queue.config()) == null) {
                pause(
                        failure instanceof OutboxFailure
                                ? String.valueOf(failure.getMessage())
                                : RedisFault.of(failure).detail());
            }
            // Another gateway may fare better.
            return ledger.releaseLock(key).transform(released -> NO_PROGRESS);
        });
    }

    private Future<Boolean> continueFrom(ReplayLog.Position position, RedisNode node) {
        if (position.lockedByAnother()) {
            report.notBlocked();
            return NO_PROGRESS;
        }
        ReplayLog.Batch open = position.open();
        if (open != null) {
            return ledger.confirm(key, open).compose(isOpen -> isOpen ? settle(open) : NO_PROGRESS);
        }
        if (!isHousekeepingDue()) {
            return replayNext(position, node);
        }
        // A row in doubt cannot be cancelled or expired, so it does not wait for room or for its turn.
        return selector.inDoubt(key, pace.maxRows())
                .compose(rows -> rows.isEmpty()
                        ? expire().compose(expired -> expired ? NO_PROGRESS : replayNext(position, node))
                        : openAndSend(position, BatchSender.SETTLE_ONLY, rows).onSuccess(this::keepHousekeeping));
    }

    /** The rows that Redis lacks go with the next batch. */
    private Future<Boolean> settle(ReplayLog.Batch open) {
        return selector.rowsOf(key, open).compose(rows -> sender.settle(open).compose(sent -> apply(open, rows, sent)));
    }

    private Future<Boolean> replayNext(ReplayLog.Position position, RedisNode node) {
        if (!position.admitsAny() || !destinations.isOwn(queue, key)) {
            report.notBlocked();
            return NO_PROGRESS;
        }
        if (node.obstacleFor(queue.config()) != null || headDoesNotFit) {
            headDoesNotFit = false;
            return withoutRoom(position, node);
        }
        if (queue.config().window() == 0) {
            return send(position, node, pace.maxRows());
        }
        return redis.room(queue, BatchLimits.JOBS)
                .compose(room -> noteHeld().compose(noted -> feed(position, node, room)));
    }

    /**
     * Two commits for each job that a worker takes would be a waste, so a window that is nearly full waits a moment.
     */
    private Future<Boolean> feed(ReplayLog.Position position, RedisNode node, int room) {
        report.notBlocked();
        long worthwhile = Math.min(BatchLimits.JOBS, queue.config().window() / 4);
        if (room == 0 || (room < worthwhile && Deadline.now() < nextFeedAt)) {
            return NO_PROGRESS;
        }
        nextFeedAt = Deadline.now() + FEED_MILLIS;
        return send(position, node, Math.min(room, pace.maxRows()));
    }

    private Future<Boolean> send(ReplayLog.Position position, RedisNode node, int maxRows) {
        long began = Deadline.now();
        ReadAhead ahead = readAhead;
        readAhead = null;
        Future<List<StoredJob>> next =
                ahead != null && ahead.revision() == position.revision() && maxRows == BatchLimits.JOBS
                        ? ahead.rows()
                        : order.next(position.lastSeq(), maxRows, BatchLimits.bytes(node));
        return next.onFailure(failure -> {
                    // The link to Postgres may be the narrow one.
                    if (failure instanceof OutboxFailure late && late.timedOut()) {
                        pace.failed(maxRows);
                    }
                })
                .compose(rows -> {
                    if (rows.isEmpty() && queue.config().release().groups() != null) {
                        // Every group is at its limit, and finding that out takes longer the more there are.
                        dueAt = Deadline.now() + Math.max(FEED_MILLIS, 2 * (Deadline.now() - began));
                    }
                    return openAndSend(position, node.memory().ceilingFor(queue.config()), rows);
                });
    }

    private Future<Void> noteHeld() {
        if (Deadline.now() < noteHeldAt || report.isFailing()) {
            return Future.succeededFuture();
        }
        noteHeldAt = Deadline.now() + HOUSEKEEPING_MILLIS;
        return ledger.noteHeld(key);
    }

    /** Workers that have nothing to do free no memory, so a dry queue gets a few jobs from the headroom. */
    private Future<Boolean> withoutRoom(ReplayLog.Position position, RedisNode node) {
        dueAt = Math.max(dueAt, Deadline.now() + BLOCKED_RETRY_MILLIS);
        report.blockedByMemory();

        return (node.memory().hasHeadroom() ? redis.isDry(queue) : NO_PROGRESS)
                .compose(dry -> dry
                        ? order.nextReady(
                                        position.lastSeq(),
                                        Math.min(TOP_UP_JOBS, pace.maxRows()),
                                        BatchLimits.bytes(node))
                                .compose(rows -> {
                                    if (rows.isEmpty()) {
                                        backOff();
                                    }
                                    return openAndSend(position, RedisConfig.HEADROOM_LIMIT, rows);
                                })
                        : NO_PROGRESS);
    }

    private Future<Boolean> openAndSend(ReplayLog.Position position, int ceiling, List<StoredJob> rows) {
        if (rows.isEmpty()) {
            return NO_PROGRESS;
        }
        List<Long> seqs = rows.stream().map(StoredJob::seq).toList();
        return ledger.open(queue, key, position.revision(), ceiling == BatchSender.SETTLE_ONLY, seqs)
                .compose(opened -> {
                    if (opened.isEmpty()) {
                        return openThenRead(ceiling, seqs);
                    }
                    if (ceiling != BatchSender.SETTLE_ONLY) {
                        readAhead(position, opened.get());
                    }
                    return send(opened.get(), ceiling, rows);
                });
    }

    /** Only a full batch suggests that there are more rows, and room for them. */
    private void readAhead(ReplayLog.Position before, ReplayLog.Batch batch) {
        if (batch.rows().size() == BatchLimits.JOBS && order.isFixed()) {
            // Opening and closing the batch are a revision each.
            readAhead = new ReadAhead(
                    before.revision() + 2,
                    order.after(
                            batch.rows(), before.lastSeq(), BatchLimits.JOBS, BatchLimits.bytes(redis.nodeOf(queue))));
        }
    }

    /** A stream of cancels would win every race for the revision. Nothing changes the rows of a batch that is open. */
    private Future<Boolean> openThenRead(int ceiling, List<Long> seqs) {
        boolean onlySettles = ceiling == BatchSender.SETTLE_ONLY;
        return ledger.open(queue, key, null, onlySettles, seqs)
                .compose(opened -> opened.map(batch -> selector.rows(key, seqs, !onlySettles, Long.MAX_VALUE)
                                .compose(rows -> send(batch, ceiling, rows)))
                        .orElse(NO_PROGRESS));
    }

    private Future<Boolean> send(ReplayLog.Batch batch, int ceiling, List<StoredJob> rows) {
        return sender.send(batch, ceiling, rows).compose(sent -> apply(batch, rows, sent));
    }

    private Future<Boolean> apply(ReplayLog.Batch batch, List<StoredJob> rows, BatchSender.Sent sent) {
        return sent.result() instanceof Replayer.Recorded recorded
                ? close(batch, rows, recorded, sent)
                : ledger.renumber(key, batch, ((Replayer.Stale) sent.result()).highestNumber())
                        .map(false);
    }

    private Future<Boolean> close(
            ReplayLog.Batch batch, List<StoredJob> rows, Replayer.Recorded recorded, BatchSender.Sent sent) {
        long limit = redis.nodeOf(queue).memory().limit();
        RedisFault fault = recorded.fault();
        // A large job can fill Redis just by being sent.
        boolean wantsRoom = fault == null || fault.reason() == Reason.REDIS_OOM;
        BatchResults results = new BatchResults(
                rows,
                recorded.placements(),
                limit > 0 && wantsRoom ? limit / 2 : Long.MAX_VALUE,
                sent.givenUp(),
                this::canWaitAside);
        return ledger.close(queue, key, batch, results.taken, results.requeued(), results.kept)
                .map(closed -> {
                    if (closed.isEmpty()) {
                        return false;
                    }
                    lastClosed = batch;
                    if (results.taken.size() < batch.rows().size()) {
                        readAhead = null;
                    }
                    report.closed(results);
                    order.released(results.requeued);
                    RedisFault hindrance = fault != null && fault.isOfTheQueue() ? fault : sent.failure();
                    if (hindrance != null) {
                        pause(hindrance.detail());
                        return false;
                    }
                    if (!results.changesAnyRow() && sent.ceiling() != BatchSender.SETTLE_ONLY) {
                        waitForRoom(results, sent.ceiling());
                        return false;
                    }
                    if (results.changesAnyRow()) {
                        backoff = FIRST_BACKOFF_MILLIS;
                    }
                    known = closed.get();
                    return true;
                });
    }

    /** A delayed job that Redis has no place for would hold up the backlog until it is due. */
    private boolean canWaitAside(Job job) {
        Duration horizon = queue.config().release().holdDelaysOver();
        return horizon != null
                && job.options().delay() > 0
                && job.releaseAt() > redis.nodeOf(queue).now().plus(horizon).toEpochMilli();
    }

    private void waitForRoom(BatchResults results, int ceiling) {
        if (!results.isHeld()) {
            headDoesNotFit = results.isAnyLeft() && ceiling < RedisConfig.HEADROOM_LIMIT;
            report.blockedByMemory();
            backOff();
        }
    }

    private Future<Boolean> expire() {
        Duration maxAge = queue.config().maxAge();
        return maxAge == null
                ? NO_PROGRESS
                : ledger.expire(
                                key,
                                redis.nodeOf(queue).now().minus(maxAge),
                                redis.nodeOf(queue).assumedSkew())
                        .map(rows -> {
                            report.expired(rows);
                            return rows > 0;
                        });
    }

    private boolean isHousekeepingDue() {
        boolean due = Deadline.now() >= housekeepingAt;
        if (due) {
            housekeepingAt = Deadline.now() + HOUSEKEEPING_MILLIS;
        }
        return due;
    }

    private void keepHousekeeping(boolean progressed) {
        if (progressed) {
            housekeepingAt = Long.MIN_VALUE;
        }
    }

    private void pause(String cause) {
        report.failed(cause);
        backOff();
    }

    private void backOff() {
        dueAt = Deadline.now() + ThreadLocalRandom.current().nextLong(backoff / 2, backoff + 1);
        backoff = Math.min(2 * backoff, MAX_BACKOFF_MILLIS);
    }
}
