package dev.forebay.intake;

import static java.util.Objects.requireNonNull;

import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.InsertReceipts;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Feature;
import dev.forebay.queue.GroupsConfig;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** A job that waits for its answer. The package's description shows how it moves between its states. */
final class Arrival {
    /** Where the job may still go. Only a {@code NEW} one may go to Redis, and no job ever becomes new again. */
    enum State {
        NEW(RowState.PENDING),
        /** Certainly not in Redis, and to join the backlog. */
        DEFERRED(RowState.PENDING),
        /** Part of a write that Redis has not confirmed, which only a replay can settle. */
        IN_DOUBT(RowState.PENDING),
        /** To wait out its delay in the outbox. */
        SCHEDULED(RowState.SCHEDULED),
        PARKED(RowState.PARKED),
        EXPIRED(RowState.EXPIRED);

        private final RowState row;

        State(RowState row) {
            this.row = row;
        }
    }

    final Job job;
    /** On the monotonic clock. */
    final long arrivedAt;

    private final Queue queue;
    private final QueueMetrics metrics;
    private final Promise<Outcome> answer = Promise.promise();
    private State state = State.NEW;
    private @Nullable Reason reason;
    private @Nullable UnconfirmedWrite unconfirmed;
    private boolean needsSpare;
    private InsertReceipts.@Nullable Place insert;

    /** Starts in the state that the job and its queue's settings call for. */
    Arrival(Queue queue, Job job, long arrivedAt, boolean outboxIsUp, QueueMetrics metrics) {
        this.queue = queue;
        this.job = job;
        this.arrivedAt = arrivedAt;
        this.metrics = metrics;
        QueueConfig config = queue.config();
        GroupsConfig groups = config.release().groups();
        if (job.failure() != null) {
            become(State.PARKED, job.failure().reason());
        } else if (job.data().length > config.maxJobSize() || job.exceedsSizeLimit()) {
            become(State.PARKED, Reason.JOB_TOO_LARGE);
        } else if (config.expiryOf(job) < job.arrivedAt()) {
            become(State.EXPIRED, null);
        } else if (config.holdsBack(job) && (outboxIsUp || !queue.has(Feature.DELAYS))) {
            // Without the outbox, a job that Redis can take within its limits is better there than refused.
            become(State.SCHEDULED, Reason.SCHEDULED);
        } else if (groups != null && groups.of(job.options().group()).rate() != null) {
            become(State.DEFERRED, Reason.RATE_LIMITED);
        } else if (groups != null && (outboxIsUp || groups.limitOf(job.options().group()) != null)) {
            become(State.DEFERRED, Reason.GROUPED);
        }
    }

    State state() {
        return state;
    }

    boolean isNew() {
        return state == State.NEW;
    }

    /** Why it is in its state; a new or expired job has no reason of its own. */
    Reason reasonOr(Reason fallback) {
        return reason == null ? fallback : reason;
    }

    void become(State next, @Nullable Reason why) {
        state = next;
        reason = why;
    }

    void becomeInDoubt(UnconfirmedWrite write, Reason why) {
        become(State.IN_DOUBT, why);
        unconfirmed = write;
    }

    /** Rules out Redis and the main outbox, which has refused the job, or may have it at that place. */
    void leaveToSpare(InsertReceipts.@Nullable Place unconfirmedInsert, Reason obstacle) {
        if (isNew()) {
            become(State.DEFERRED, obstacle);
        }
        needsSpare = true;
        insert = unconfirmedInsert;
    }

    boolean needsSpare() {
        return needsSpare;
    }

    /** The {@code obstacle} is what keeps a job that is still new from Redis. */
    OutboxWriter.NewRow toRow(Reason obstacle) {
        // A row in doubt stays pending, since only a replay settles it.
        boolean mayWaitOutDelay = state == State.NEW || state == State.DEFERRED;
        RowState row = mayWaitOutDelay && queue.config().holdsBackOnceDeferred(job) ? RowState.SCHEDULED : state.row;
        return new OutboxWriter.NewRow(job, row, isNew() ? obstacle : reason, unconfirmed, insert);
    }

    /** To be called once the row from {@link #toRow} is committed. */
    void acknowledge(Reason obstacle) {
        answer(
                switch (state) {
                    case PARKED -> Outcome.parked(requireNonNull(reason));
                    case EXPIRED -> Outcome.EXPIRED;
                    case NEW, DEFERRED, IN_DOUBT, SCHEDULED -> Outcome.deferred(reasonOr(obstacle));
                });
    }

    void fail(Reason why) {
        answer(queue.has(Feature.DURABLE) ? Outcome.failed(why) : Outcome.dropped(why));
    }

    /** As {@link #fail(Reason)}, for a job that the {@code obstacle} has kept from Redis if it is still new. */
    void fail(Reason why, Reason obstacle) {
        reason = reasonOr(obstacle);
        fail(why);
    }

    void answer(Outcome outcome) {
        if (!answer.future().isComplete()) {
            metrics.answered(outcome);
            if (outcome.status() == Status.FAILED || outcome.status() == Status.DROPPED) {
                metrics.lost(queue.name(), outcome, reason);
            }
            answer.complete(outcome);
        }
    }

    Future<Outcome> outcome() {
        return answer.future();
    }
}
