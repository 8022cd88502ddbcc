package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.metrics.QueueMetrics;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** A job that waits for its answer. */
final class Arrival {
    final Job job;
    final long arrivedAt = Deadline.now();
    private final Promise<Outcome> answer = Promise.promise();
    private final QueueMetrics metrics;
    private final boolean durable;

    /** Set once the job can only go to the outbox: the answer that it gets when its row is committed. */
    @Nullable
    Outcome verdict;

    @Nullable
    UnconfirmedWrite doubt;

    Arrival(Job job, QueueMetrics metrics, boolean durable) {
        this.durable = durable;
        this.job = job;
        this.metrics = metrics;
    }

    Future<Outcome> outcome() {
        return answer.future();
    }

    void answer(Outcome outcome) {
        if (!answer.future().isComplete()) {
            metrics.answered(outcome);
            answer.complete(outcome);
        }
    }

    void fail(Reason reason) {
        answer(durable ? Outcome.failed(reason) : Outcome.dropped(reason));
    }
}
