package dev.forebay.outbox;

import dev.forebay.job.Job;
import dev.forebay.job.Reason;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores batches of jobs. */
public interface OutboxWriter {
    record NewRow(
            Job job,
            RowState state,
            @Nullable Reason reason,
            @Nullable UnconfirmedWrite unconfirmed) {}

    /** The first {@code count} rows are committed; the rest did not fit the backlog's limit. */
    record Stored(int count, long lastSeq) {}

    /** Fails as an insert would, without storing a job. */
    Future<Void> probe();

    /** Stores as many of the rows as keep the backlog within its limit. The timeout is in milliseconds. */
    Future<Stored> insert(Queue queue, List<NewRow> rows, long maxBacklog, long timeout);

    /** Each job needs its error, and an idempotency key by which a second attempt to park it is ignored. */
    Future<Void> parkDeadLetters(Queue queue, List<Job> letters);
}
