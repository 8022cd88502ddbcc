package dev.forebay.outbox;

import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says how many rows each queue has, at a cost that does not grow with them. */
public interface OutboxCounts {
    /** A queue's first pending row. Its age is on the database's clock. */
    record Head(long seq, long ageMillis) {}

    /** {@code heldMillisAgo} is when the drain last found that no fault holds the rows back. */
    record Depth(
            Backlog backlog,
            long pending,
            long parked,
            long expired,
            @Nullable Head head,
            boolean paused,
            long scheduled,
            long heldMillisAgo) {

        public boolean hasRows() {
            return pending + scheduled + parked + expired > 0;
        }

        /** For a backlog and its twin. */
        public Depth plus(Depth other) {
            boolean isFirst = other.head == null || (head != null && head.seq() < other.head.seq());
            return new Depth(
                    backlog,
                    pending + other.pending,
                    parked + other.parked,
                    expired + other.expired,
                    isFirst ? head : other.head,
                    paused || other.paused,
                    scheduled + other.scheduled,
                    Math.min(heldMillisAgo, other.heldMillisAgo));
        }
    }

    /** {@code firstDue} is when the first scheduled row is, in epoch milliseconds. */
    record Work(
            Backlog backlog, boolean hasPending, @Nullable Long firstDue) {}

    /** By {@link Backlog#name}. */
    Future<Map<String, Depth>> depths();

    /** The backlogs that have any row, or a pause. */
    Future<List<Work>> work();

    /** Forgets queues without rows, of which a pattern can bring any number. */
    Future<Void> compact();
}
