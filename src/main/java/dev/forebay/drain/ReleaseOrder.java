package dev.forebay.drain;

import dev.forebay.job.StoredJob;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.ReplayLog.Position;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import dev.forebay.redis.BatchLimits;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks the outbox for one queue's next batch, ahead of time where the order allows it. */
final class ReleaseOrder {
    /** The next batch's rows, which are right only if the backlog is then at this revision. */
    private record ReadAhead(long revision, Future<List<StoredJob>> rows) {}

    private final Queue queue;
    private final String key;
    private final Supplier<Instant> redisTime;
    private final ReleaseConfig release;
    private final BatchSelector selector;

    private @Nullable ReadAhead readAhead;

    ReleaseOrder(Queue queue, String key, BatchSelector selector, Supplier<Instant> redisTime) {
        this.key = key;
        this.redisTime = redisTime;
        this.queue = queue;
        this.release = queue.config().release();
        this.selector = selector;
    }

    Future<List<StoredJob>> next(Position at, int maxRows, long maxBytes) {
        ReadAhead ahead = readAhead;
        dropReadAhead();
        if (ahead != null && ahead.revision() == at.revision() && maxRows == BatchLimits.JOBS) {
            return ahead.rows();
        }
        return after(List.of(), at, maxRows, maxBytes);
    }

    /** Gives a few jobs that a worker can take at once. */
    Future<List<StoredJob>> nextReady(Position at, int maxRows, long maxBytes) {
        return queue.waitingLimit() > 0
                ? next(at, maxRows, maxBytes)
                : selector.nextReady(key, at.lastSeq(), redisTime.get(), maxRows, maxBytes);
    }

    /** Reads the next batch while Redis takes this one. Only a full batch suggests more rows, and room for them. */
    void readAhead(Position before, List<Long> batch, long maxBytes) {
        if (batch.size() == BatchLimits.JOBS && isFixed()) {
            // Opening and closing the batch are a revision each.
            readAhead = new ReadAhead(before.revision() + 2, after(batch, before, BatchLimits.JOBS, maxBytes));
        }
    }

    void dropReadAhead() {
        readAhead = null;
    }

    /** Whether the order depends neither on the time nor on what was released last. */
    private boolean isFixed() {
        return release.groups() == null && release.aging() == null;
    }

    private Future<List<StoredJob>> after(List<Long> rows, Position at, int maxRows, long maxBytes) {
        return selector.next(queue, key, at.lastSeq(), rows, redisTime.get(), maxRows, maxBytes)
                .map(chosen -> isFixed() ? inOrderOfArrival(chosen) : chosen);
    }

    /** Redis sorts a batch by priority itself, and of two jobs that repeat each other the first must come first. */
    private static List<StoredJob> inOrderOfArrival(List<StoredJob> rows) {
        return rows.stream()
                .sorted(Comparator.comparingLong(row -> Math.abs(row.turn())))
                .toList();
    }
}
