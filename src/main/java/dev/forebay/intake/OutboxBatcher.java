package dev.forebay.intake;

import dev.forebay.job.Reason;
import dev.forebay.queue.Queue;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;

/** Writes scheduled, parked or expired jobs. They have no order to keep, so their wait for the outbox delays no other job. */
final class OutboxBatcher extends Batcher {

    private final Spiller spiller;
    private final long maxBacklog;

    OutboxBatcher(Context context, Intakes shared, Queue queue, Spiller spiller, long maxBacklog) {
        super(context, shared, queue);

        this.spiller = spiller;
        this.maxBacklog = maxBacklog;
    }

    @Override
    Future<?> advance(Arrival first) {
        List<Arrival> batch = take(Spiller.MAX_ROWS, Spiller.MAX_BYTES, any -> true);
        return spiller.store(queue, batch, Reason.BACKLOG, maxBacklog).onSuccess(this::putBack);
    }
}
