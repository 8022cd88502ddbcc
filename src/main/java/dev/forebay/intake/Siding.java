package dev.forebay.intake;

import static java.util.Objects.requireNonNull;

import dev.forebay.queue.Queue;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;

/** One queue's scheduled jobs on one event loop, or its parked and expired ones. They wait for Postgres without holding up the others. */
final class Siding extends Line {
    private final Queue queue;
    private final Spiller spiller;
    private final long maxBacklog;

    Siding(Context context, Queue queue, Spiller spiller, long maxBacklog) {
        super(context);
        this.maxBacklog = maxBacklog;
        this.queue = queue;
        this.spiller = spiller;
    }

    @Override
    Future<?> advance(Arrival first) {
        List<Arrival> batch = take(Spiller.MAX_ROWS, Spiller.MAX_BYTES, any -> true);
        return spiller.store(queue, batch, requireNonNull(first.verdict), maxBacklog)
                .onSuccess(this::putBack);
    }
}
