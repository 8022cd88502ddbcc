package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Deadline;
import dev.forebay.base.Json;
import dev.forebay.outbox.DrainControls;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Follows a flush to its end. The replay stays with whichever gateway drains the queue, so its protocol holds. */
final class Flush {
    private static final long POLL_MILLIS = 50;
    /** Shorter than the timeouts of common proxies. */
    private static final long LONGEST_MILLIS = 20_000;
    /** Outlasts a dead gateway's lease. */
    private static final long PATIENCE_MILLIS = 5000;
    /** Outlasts the second in which the drain expires rows without Redis. */
    private static final long OBSTRUCTED_PATIENCE_MILLIS = 1500;

    private final Vertx vertx;
    private final DrainControls controls;
    private final DrainControls.Start start;
    private final BooleanSupplier obstructed;
    private final BooleanSupplier held;
    private final Promise<Boolean> outOfTime = Promise.promise();
    private final long startedAt = Deadline.now();
    private long movedAt = startedAt;
    private DrainControls.@Nullable Headway last;

    /** Rows that are {@code held} by the queue's window or its limits stay, and have not failed. */
    Flush(
            Vertx vertx,
            DrainControls controls,
            DrainControls.Start start,
            BooleanSupplier obstructed,
            BooleanSupplier held) {
        this.held = held;
        this.vertx = vertx;
        this.controls = controls;
        this.start = start;
        this.obstructed = obstructed;
    }

    Future<ObjectNode> run() {
        poll();
        return outOfTime
                .future()
                .transform(ended -> controls.endFlush(start).compose(restored -> outOfTime.future()))
                .compose(more -> controls.results(start).map(results -> describe(results, more)));
    }

    private ObjectNode describe(DrainControls.Results results, boolean more) {
        long left = more ? 0 : results.waiting();
        long leftByPolicy = held.getAsBoolean() ? left : 0;
        return Json.object()
                .put("requeued", results.requeued())
                .put("failed", results.parked() + left - leftByPolicy)
                .put("skipped", results.duplicates() + leftByPolicy)
                .put("expired", results.expired())
                .put("more", more);
    }

    private void poll() {
        controls.headway(start).onComplete(this::judge, outOfTime::fail);
    }

    private void judge(DrainControls.Headway headway) {
        long now = Deadline.now();
        if (!headway.equals(last)) {
            last = headway;
            movedAt = now;
        }
        long patience = obstructed.getAsBoolean() ? OBSTRUCTED_PATIENCE_MILLIS : PATIENCE_MILLIS;
        if (headway.firstSeq() == null || now - movedAt > patience) {
            outOfTime.complete(false);
        } else if (now - startedAt > LONGEST_MILLIS) {
            outOfTime.complete(true);
        } else {
            vertx.setTimer(POLL_MILLIS, id -> poll());
        }
    }
}
