package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxWriter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** Reads the outbox's depth on a timer, and finds out when Postgres is back. */
final class OutboxWatcher {
    private static final long INTERVAL_MILLIS = 200;
    /** A Redis that is frozen must not keep jobs from the outbox. */
    private static final long IDENTIFYING_MILLIS = 1500;

    private static final long HOLDING_INTERVAL_MILLIS = 5;

    private final Vertx vertx;
    private final Outbox outbox;
    private final OutboxHealth health;
    private final Backlogs backlogs;
    private final OutboxGauges gauges;
    private final Future<Void> identified;
    private long timer = -1;

    OutboxWatcher(
            Vertx vertx,
            Outbox outbox,
            OutboxHealth health,
            Backlogs backlogs,
            OutboxGauges gauges,
            Future<Void> identified) {
        this.identified = identified;
        this.vertx = vertx;
        this.outbox = outbox;
        this.health = health;
        this.backlogs = backlogs;
        this.gauges = gauges;
    }

    /** Completes after this reading, whatever its result, and goes on for as long as the verticle. */
    Future<Void> read() {
        // Only a write decides: a reading can be slow while inserts are not.
        OutboxWriter writer = outbox.writer();
        Future<Void> reading = health.isUp()
                ? readDepths().recover(failure -> writer.probe())
                : outbox.open()
                        .compose(opened -> writer.probe())
                        .compose(writable -> Deadline.within(vertx, IDENTIFYING_MILLIS, onThisLoop(identified))
                                .otherwiseEmpty())
                        .compose(known -> readDepths().otherwiseEmpty())
                        .onSuccess(read -> health.recovered());
        return reading.transform(result -> {
            if (result.failed()) {
                health.failed(result.cause());
            }
            long interval = backlogs.isHolding(Deadline.now()) ? HOLDING_INTERVAL_MILLIS : INTERVAL_MILLIS;
            timer = vertx.setTimer(interval, id -> read());
            return Future.succeededFuture();
        });
    }

    /** Reads now, unless a reading is under way. */
    void hurry() {
        if (vertx.cancelTimer(timer)) {
            read();
        }
    }

    private Future<Void> onThisLoop(Future<Void> elsewhere) {
        return Future.fromCompletionStage(elsewhere.toCompletionStage(), vertx.getOrCreateContext());
    }

    private Future<Void> readDepths() {
        long mark = backlogs.mark();
        return outbox.counts().depths().map(depths -> {
            backlogs.observe(depths, mark);
            gauges.observe(depths);
            return null;
        });
    }
}
