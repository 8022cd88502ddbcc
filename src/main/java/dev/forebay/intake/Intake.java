package dev.forebay.intake;

import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Status;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;

/** Takes jobs on one event loop. It is called on that loop only, and answers on it. */
public interface Intake {
    /**
     * Stores a job, in Redis or in the outbox. It stays behind those of its queue that have been answered, and those
     * submitted before it in this turn of the loop, with which it can share a write. The future never fails: a job that
     * no store confirmed is {@link Status#FAILED}. The caller bounds how many jobs are unanswered at a time.
     */
    Future<Outcome> submit(Queue queue, Job job);
}
