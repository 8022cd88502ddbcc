package dev.forebay.outbox;

import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Pauses, flushes and adopts backlogs for an operator. Every gateway's drain obeys it. */
public interface DrainControls {
    /** A flush covers the rows up to {@code lastSeq}. The totals are those at its start. */
    record Start(Queue queue, long lastSeq, Instant at, long requeued, long duplicates) {}

    /** It differs from one reading to the next while a flush moves. {@code firstSeq} is null once no row waits. */
    record Headway(@Nullable Long firstSeq, long requeued) {}

    record Results(long requeued, long duplicates, long parked, long expired, long waiting) {}

    /** Without {@code more}, the rows that are {@code left} are in doubt. */
    record Adoption(long moved, boolean more, long left) {}

    /** Stops or resumes the replay. A batch that is already open still goes to Redis. */
    Future<Void> setPaused(String queue, boolean paused);

    /** Lets the rows that wait now pass a pause, until {@link #endFlush}. */
    Future<Start> beginFlush(Queue queue);

    Future<Headway> headway(Start flush);

    Future<Void> endFlush(Start flush);

    Future<Results> results(Start flush);

    /** Moves a page of another destination's rows to this gateway. Only {@code force} takes the rows that are in doubt. The time is Redis's. */
    Future<Adoption> adopt(Backlog foreign, boolean force, Instant now);
}
