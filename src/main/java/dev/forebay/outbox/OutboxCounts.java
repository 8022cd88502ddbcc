package dev.forebay.outbox;

import static java.util.stream.Collectors.toMap;

import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Says how many rows each queue has, at a cost that does not grow with them. */
public interface OutboxCounts {
    /** A queue's first pending row. Its age is on the outbox's clock. */
    record Head(long seq, long ageMillis) {}

    /** {@code heldMillisAgo} is when the drain last found that only policy, and no fault, keeps the rows waiting. */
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

        /** Counts an unmerged backlog with its queue's own, under their {@link Backlog#name}. */
        public static Map<String, Depth> byName(List<Depth> depths) {
            return depths.stream()
                    .collect(toMap(depth -> depth.backlog.name(), depth -> depth, Depth::plus, TreeMap::new));
        }

        private Depth plus(Depth other) {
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

    /** {@code firstDue} is when the first scheduled row is due, in epoch milliseconds. */
    record Work(
            Backlog backlog, boolean hasPending, @Nullable Long firstDue) {}

    /** Gives the depth of each backlog: see {@link Depth#byName}. */
    Future<Map<String, Depth>> depths();

    /** Gives the backlogs that have any row, or a pause. */
    Future<List<Work>> work();

    /** Forgets queues without rows, of which a pattern can bring any number. */
    Future<Void> compact();
}
