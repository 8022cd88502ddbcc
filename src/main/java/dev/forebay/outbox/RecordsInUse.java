package dev.forebay.outbox;

import dev.forebay.job.IdempotencyWindow;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;

/** Says which receipts and idempotency windows in Redis the rows still need. Times are on Redis's clock. */
public interface RecordsInUse {
    /** Gives those of the tokens that some row is in doubt about. */
    Future<Set<String>> tokens(List<String> tokens);

    /** Gives when the first pending row arrived, or the end of time. A row without a skew gets this one. */
    Future<Long> firstArrival(Queue queue, long skew);

    /** Gives the places in the list of the windows that a row may yet be judged by. Digests match by their first 12 characters. */
    Future<Set<Integer>> windows(Queue queue, long skew, long graceMillis, List<IdempotencyWindow> windows);
}
