package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.base.Intervals;
import dev.forebay.base.Periodic;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.OutboxCounts.Depth;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Map;

/** Follows the outbox's depths, and finds out when a failed outbox is back. */
final class OutboxWatcher {
    /** A Redis that is frozen must not keep jobs from the outbox. */
    private static final long IDENTIFYING_MILLIS = 1500;
    /** Requests wait during a pause, so its end must be noticed at once. */
    private static final long WHILE_PAUSING_MILLIS = 5;

    /** For so long, a commit shows that the outbox takes writes. */
    private static final long PROVEN_MILLIS = 5000;

    /** Nobody waits longer for a test. */
    private static final long TEST_MILLIS = 1000;

    final Periodic loop;

    private final Context context;
    private final Outbox outbox;
    private final OutboxCounts.Feed<Depth> feed;
    private final LatestDepths depths = new LatestDepths();
    private final Intakes shared;
    private final Future<Void> identified;
    private volatile boolean mayHaveSplits = true;
    private Future<Void> test = Future.succeededFuture();
    private Future<Boolean> testEndsInTime = Future.succeededFuture(true);

    OutboxWatcher(Vertx vertx, Outbox outbox, Intakes shared, Future<Void> identified) {
        this.context = vertx.getOrCreateContext();
        this.outbox = outbox;
        this.feed = outbox.counts().followDepths();
        this.shared = shared;
        this.identified = Future.fromCompletionStage(identified.toCompletionStage(), context);
        this.loop = new Periodic(
                vertx,
                this::pause,
                () -> (shared.outboxHealth.isUp() ? read() : reopen()).onFailure(shared.outboxHealth::failed));
    }

    /** Safe on any thread, as is {@link #readNow}. */
    void hurry() {
        context.runOnContext(now -> loop.hurry(0));
    }

    Future<Void> readNow() {
        return Future.future(read -> context.runOnContext(now -> readDepths().onComplete(read)));
    }

    /** See {@link Intakes#testOutbox}. One failure may be that of a connection, so it takes two. */
    Future<Boolean> test() {
        if (!test.isComplete()) {
            return testEndsInTime;
        }
        if (!shared.outboxHealth.isUp() || shared.outboxHealth.hasCommittedWithin(PROVEN_MILLIS)) {
            return Future.succeededFuture(true);
        }
        test = probe().recover(failure -> probe()).onFailure(shared.outboxHealth::failed);
        testEndsInTime = Deadline.within(context.owner(), TEST_MILLIS, test.otherwiseEmpty())
                .map(true)
                .otherwise(false);
        return testEndsInTime;
    }

    boolean mayHaveSplits() {
        return mayHaveSplits;
    }

    private long pause() {
        if (shared.backlogs.isPausing()) {
            return WHILE_PAUSING_MILLIS;
        }
        Intervals intervals = shared.services.intervals();
        return shared.backlogs.isSettled() && shared.outboxHealth.isUp()
                ? intervals.quietOutboxWatch()
                : intervals.outboxWatch();
    }

    /** Only a write says that the outbox is down: a reading can be slow while inserts are not. */
    private Future<Void> read() {
        return readDepths().recover(failure -> probe());
    }

    private Future<Void> probe() {
        return outbox.writer().probe().onSuccess(done -> shared.outboxHealth.committed());
    }

    private Future<Void> reopen() {
        return outbox.link()
                .open()
                .compose(opened -> outbox.writer().probe())
                .compose(writable -> Deadline.within(context.owner(), IDENTIFYING_MILLIS, identified)
                        .otherwiseEmpty())
                .compose(known -> readDepths().otherwiseEmpty())
                .onSuccess(read -> shared.outboxHealth.recovered());
    }

    private Future<Void> readDepths() {
        long insertsBefore = shared.backlogs.insertsSoFar();
        return feed.next().onFailure(failure -> mayHaveSplits = true).map(changes -> {
            Map<String, Depth> changed = depths.take(changes, shared.now());
            shared.backlogs.observe(changed.keySet(), depths::of, insertsBefore);
            shared.gauges().observe(changed, changes.witnesses());
            mayHaveSplits = changes.hasSplits();
            if (changes.backlogs().stream().anyMatch(Depth::isStirred)) {
                shared.onDeferred.run();
            }
            return null;
        });
    }
}
