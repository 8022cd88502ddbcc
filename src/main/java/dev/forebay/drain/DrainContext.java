package dev.forebay.drain;

import dev.forebay.base.Clock;
import dev.forebay.base.Intervals;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.outbox.Surveys;
import dev.forebay.queue.Queue;
import dev.forebay.redis.ReplayTarget;
import dev.forebay.tracing.Tracing;
import io.vertx.core.Vertx;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What the replays of all backlogs share.
 *
 * @param groups null for a disk behind Postgres, which leaves the groups' slots to that
 * @param isOwn says if a backlog is known to be the queue's own
 */
record DrainContext(
        Vertx vertx,
        Clock clock,
        Intervals intervals,
        Tracing tracing,
        ReplayLog outbox,
        BatchSelector selector,
        Surveys surveys,
        @Nullable GroupStore groups,
        ReplayTarget redis,
        BiPredicate<Queue, Backlog> isOwn) {
    long now() {
        return clock.monotonicMillis();
    }
}
