package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.base.Periodic;
import dev.forebay.outbox.Outbox;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** Reads the outbox's depth again and again, and finds out when a failed outbox is back. */
final class OutboxWatcher {
    /** A Redis that is frozen must not keep jobs from the outbox. */
    private static final long IDENTIFYING_MILLIS = 1500;
    /** Requests wait during a pause, so its end must be noticed at once. */
    private static final long WHILE_PAUSING_MILLIS = 5;

    final Periodic loop;

    private final Context context;
    private final Outbox outbox;
    private final Intakes shared;
    private final Future<Void> identified;

    OutboxWatcher(Vertx vertx, Outbox outbox, Intakes shared, Future<Void> identified) {
        this.context = vertx.getOrCreateContext();
        this.outbox = outbox;
        this.shared = shared;
        this.identified = Future.fromCompletionStage(identified.toCompletionStage(), context);
        this.loop = new Periodic(
                vertx,
                () -> shared.backlogs.isPausing()
                        ? WHILE_PAUSING_MILLIS
                        : shared.services.intervals().outboxWatch(),
                () -> (shared.outboxHealth.isUp() ? read() : reopen()).onFailure(shared.outboxHealth::failed));
    }

    /** Safe on any thread, as is {@link #readNow}. */
    void hurry() {
        context.runOnContext(now -> loop.hurry(0));
    }

    Future<Void> readNow() {
        return Future.future(read -> context.runOnContext(now -> readDepths().onComplete(read)));
    }

    /** Only a write says that the outbox is down: a reading can be slow while inserts are not. */
    private Future<Void> read() {
        return readDepths().recover(failure -> outbox.writer().probe());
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
        return outbox.counts().depths().map(depths -> {
            shared.backlogs.observe(depths, insertsBefore);
            shared.gauges().observe(depths);
            return null;
        });
    }
}
