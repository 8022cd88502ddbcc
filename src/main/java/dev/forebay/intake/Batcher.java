package dev.forebay.intake;

import dev.forebay.job.Job;
import dev.forebay.job.Reason;
import dev.forebay.queue.Queue;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps arrivals in order and writes them a batch at a time. Those that gather behind a write form the next. */
abstract class Batcher {
    private static final Logger LOG = LoggerFactory.getLogger(Batcher.class);

    final Intakes shared;
    final Queue queue;

    private final Context context;
    private final Deque<Arrival> waiting = new ArrayDeque<>();
    private List<Arrival> taken = List.of();
    private boolean busy;

    Batcher(Context context, Intakes shared, Queue queue) {
        this.shared = shared;
        this.queue = queue;
        this.context = context;
    }

    /** Deals with the first arrivals, or waits a moment. */
    abstract Future<?> advance(Arrival first);

    final void add(Arrival arrival) {
        waiting.add(arrival);
        wake();
    }

    final int waitingJobs() {
        return waiting.size();
    }

    final boolean isFirst(Arrival arrival) {
        return arrival.equals(waiting.peek());
    }

    boolean isIdle() {
        return !busy;
    }

    /** Takes the first arrival, and those behind it that qualify and fit. */
    final List<Arrival> take(int maxJobs, long maxBytes, Predicate<Arrival> qualifies) {
        List<Arrival> batch = new ArrayList<>(Math.min(maxJobs, waiting.size()));
        long bytes = 0;
        for (Arrival next = waiting.peek(); next != null && batch.size() < maxJobs; next = waiting.peek()) {
            bytes += next.job.weight();
            if (!batch.isEmpty() && (bytes > maxBytes || !qualifies.test(next))) {
                break;
            }
            batch.add(waiting.remove());
        }
        taken = batch;
        return batch;
    }

    static List<Job> jobsOf(List<Arrival> batch) {
        return batch.stream().map(arrival -> arrival.job).toList();
    }

    final void putBack(List<Arrival> arrivals) {
        for (int i = arrivals.size() - 1; i >= 0; i--) {
            waiting.addFirst(arrivals.get(i));
        }
        wake();
    }

    /** A bug must cost these jobs a 503, and not leave the queue without answers for good. */
    static void abandon(List<Arrival> batch, Throwable bug) {
        LOG.error("A batch could not be written", bug);
        batch.forEach(arrival -> arrival.fail(Reason.OVERLOADED));
    }

    private void wake() {
        if (!busy && !waiting.isEmpty()) {
            busy = true;
            // Whatever else this turn of the loop has read joins the batch.
            context.runOnContext(turn -> next());
        }
    }

    private void next() {
        Arrival first = waiting.peek();
        taken = List.of();
        if (first == null) {
            busy = false;
            return;
        }
        Future.succeededFuture(first)
                .compose(arrival -> advance(arrival).mapEmpty())
                .onComplete(result -> {
                    if (result.failed()) {
                        abandon(taken.isEmpty() ? take(1, 0, any -> false) : taken, result.cause());
                    }
                    context.runOnContext(turn -> next());
                });
    }
}
