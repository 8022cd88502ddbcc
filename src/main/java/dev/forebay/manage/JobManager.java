package dev.forebay.manage;

import static dev.forebay.manage.StoreFailures.ofJobInOutbox;
import static dev.forebay.manage.StoreFailures.ofJobInRedis;
import static io.vertx.core.Future.succeededFuture;

import dev.forebay.base.Clock;
import dev.forebay.base.Progress;
import dev.forebay.job.Cancellation;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.DeferredJobs.Rows;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueuedJobs;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds, cancels and changes jobs: in the outbox, then in Redis. */
public record JobManager(
        DeferredJobs outbox, RedisJobs redis, Clock clock, LongFunction<Future<?>> timer, Metrics metrics) {
    private static final long SETTLE_POLL_MILLIS = 25;
    /** The drain settles rows in doubt once a second. */
    private static final long SETTLE_WAIT_MILLIS = 1500;

    public Future<Optional<FoundJob>> find(Queue queue, String id) {
        return new JobLookup(outbox, redis, queue, id).find();
    }

    public Future<Cancellation> cancel(Queue queue, String id) {
        return counted(queue, new Attempts(queue, id, false).cancel());
    }

    /** As {@link #cancel}, but a job that has finished goes too. */
    public Future<Cancellation> remove(Queue queue, String id) {
        return counted(queue, new Attempts(queue, id, true).cancel());
    }

    public Future<Change.Result> change(Queue queue, String id, Change change) {
        if (!change.isRetry()) {
            return new Attempts(queue, id, false).change(change);
        }
        // A job fails only in Redis.
        return ofJobInRedis(redis.of(queue).change(id, change))
                .compose(result -> result != Change.Result.NOT_FOUND
                        ? succeededFuture(result)
                        : find(queue, id).map(found -> found.isPresent() ? Change.Result.WRONG_STATE : result));
    }

    /** Retries the failed jobs with this name, or without a name all of them. */
    public Future<Progress> retryFailed(Queue queue, @Nullable String name) {
        return StoreFailures.ofRedis(redis.of(queue).retryFailed(name));
    }

    private Future<Cancellation> counted(Queue queue, Future<Cancellation> cancellation) {
        return cancellation.onSuccess(result -> {
            if (result == Cancellation.CANCELLED) {
                metrics.of(queue.config()).count(QueueMetrics.StreamEvent.CANCELLED, 1);
            }
        });
    }

    /** One request's attempts on a job. They start again while its rows are blocked. */
    private final class Attempts {
        private final long giveUpAt = clock.monotonicMillis() + SETTLE_WAIT_MILLIS;
        private final Queue queue;
        private final String id;
        private final boolean removesFinished;
        private final JobLookup job;

        Attempts(Queue queue, String id, boolean removesFinished) {
            this.queue = queue;
            this.id = id;
            this.removesFinished = removesFinished;
            this.job = new JobLookup(outbox, redis, queue, id);
        }

        Future<Cancellation> cancel() {
            return job.rowsMeant()
                    .compose(rows -> rows.entries().isEmpty()
                            ? cancelInRedis(id).compose(result -> confirmIfMissing(rows, result))
                            : deleteRows(rows));
        }

        private Future<Cancellation> deleteRows(Rows rows) {
            // Without Redis, a possible repeat is not deleted: nobody could say what had become of the job.
            return ofJobInOutbox(outbox.cancel(queue, id, rows, redis.isReachable(queue)))
                    .compose(effect -> switch (effect) {
                        case BLOCKED -> afterAMoment(this::cancel);
                        case APPLIED -> succeededFuture(Cancellation.CANCELLED);
                        case APPLIED_TO_POSSIBLE_REPEAT ->
                            cancelOriginal(rows).compose(result -> confirmIfMissing(rows, result));
                    });
        }

        /** Deleting rows has cancelled a job, unless they only repeated one that has reached Redis. */
        private Future<Cancellation> cancelOriginal(Rows rows) {
            if (JobLookup.haveKeysId(rows)) {
                return job.repeatedByKey(rows)
                        .compose(original ->
                                original.map(this::cancelInRedis).orElse(succeededFuture(Cancellation.CANCELLED)));
            }
            // A chosen id is free again once its job has gone, but an idempotency key still makes the rows repeats.
            return cancelInRedis(id)
                    .compose(result -> result == Cancellation.NOT_FOUND
                            ? job.repeatedByKey(rows)
                                    .map(original -> original.isPresent() ? result : Cancellation.CANCELLED)
                            : succeededFuture(result));
        }

        private Future<Cancellation> cancelInRedis(String idInRedis) {
            QueuedJobs jobs = redis.of(queue);
            return ofJobInRedis(removesFinished ? jobs.remove(idInRedis) : jobs.cancel(idInRedis));
        }

        /** A job is said to be missing only once neither a failover nor an adoption can bring it back. */
        private Future<Cancellation> confirmIfMissing(Rows rows, Cancellation result) {
            return result == Cancellation.NOT_FOUND
                    ? ofJobInOutbox(outbox.confirmDeletions()).compose(done -> JobLookup.unlessForeign(rows, result))
                    : succeededFuture(result);
        }

        Future<Change.Result> change(Change change) {
            return job.rowsMeant().compose(rows -> {
                Future<Change.Result> changed =
                        rows.entries().isEmpty() ? changeInRedis(id, change) : changeRows(rows, change);
                return changed.compose(result -> result == Change.Result.NOT_FOUND
                        ? JobLookup.unlessForeign(rows, result)
                        : succeededFuture(result));
            });
        }

        private Future<Change.Result> changeRows(Rows rows, Change change) {
            return ofJobInOutbox(outbox.change(queue, id, rows, change, redis.now(queue)))
                    .compose(done -> {
                        boolean fits = change.kind() == Change.Kind.PRIORITY || done.wasDelayed();
                        Change.Result inOutbox = fits ? Change.Result.CHANGED : Change.Result.WRONG_STATE;
                        return switch (done.effect()) {
                            case BLOCKED -> afterAMoment(() -> change(change));
                            case APPLIED -> succeededFuture(inOutbox);
                            case APPLIED_TO_POSSIBLE_REPEAT -> changeOriginal(rows, change, inOutbox);
                        };
                    });
        }

        /** A row that repeats a job in Redis will be dropped, so that job's result counts, if it could be changed. */
        private Future<Change.Result> changeOriginal(Rows rows, Change change, Change.Result inOutbox) {
            Future<Optional<String>> original =
                    JobLookup.haveKeysId(rows) ? job.repeatedByKey(rows) : succeededFuture(Optional.of(id));
            return original.compose(its -> its.isEmpty() ? succeededFuture(inOutbox) : changeInRedis(its.get(), change))
                    .map(inRedis -> switch (inRedis) {
                        case NOT_FOUND, WRONG_STATE -> inOutbox;
                        case CHANGED, LINKED -> inRedis;
                    });
        }

        private Future<Change.Result> changeInRedis(String idInRedis, Change change) {
            return ofJobInRedis(redis.of(queue).change(idInRedis, change));
        }

        /** Waits for the drain to settle a job that may be in Redis, or on its way there. */
        private <T> Future<T> afterAMoment(Supplier<Future<T>> again) {
            if (!redis.isReachable(queue)) {
                return OutcomeUnknown.because(StoreFailures.NO_REDIS);
            }
            return clock.monotonicMillis() > giveUpAt
                    ? OutcomeUnknown.because("The job is on its way into Redis")
                    : timer.apply(SETTLE_POLL_MILLIS).compose(waited -> again.get());
        }
    }
}
