package dev.forebay.manage;

import dev.forebay.base.Deadline;
import dev.forebay.base.Progress;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds, cancels and changes jobs: in the outbox, then in Redis. */
public final class JobManager {
    private static final long SETTLE_POLL_MILLIS = 25;
    /** The drain settles rows in doubt once a second. */
    private static final long SETTLE_WAIT_MILLIS = 1500;

    private final Vertx vertx;
    private final DeferredJobs outbox;
    private final RedisLinks links;
    private final Metrics metrics;
    private final SharedIds ids;

    JobManager(Vertx vertx, DeferredJobs outbox, RedisLinks links, Metrics metrics) {
        this.vertx = vertx;
        this.outbox = outbox;
        this.links = links;
        this.metrics = metrics;
        this.ids = new SharedIds(outbox, links);
    }

    public Future<Optional<FoundJob>> find(Queue queue, String id) {
        Future<DeferredJobs.Rows> rows = ids.rowsWith(queue, id);
        return rows.compose(found -> outbox.find(queue.name(), id, found)
                        .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_OUTBOX)))
                .transform(row -> ids.findInRedis(queue, id).transform(queued -> {
                    boolean isStored = row.succeeded() && row.result().isPresent();
                    if (queued.succeeded() && queued.result().isPresent()) {
                        return isStored && !SharedIds.supersedes(queued.result().get(), rows.result())
                                ? findOriginal(queue, id, rows.result()).map(original -> original.or(row::result))
                                : Future.succeededFuture(queued.result());
                    }
                    if (isStored || (row.succeeded() && queued.succeeded())) {
                        return Future.succeededFuture(row.result());
                    }
                    return Future.failedFuture(row.failed() ? row.cause() : queued.cause());
                }))
                .compose(found -> {
                    if (found.isPresent()) {
                        return Future.succeededFuture(found);
                    }
                    // Rows that have gone since they were read may be in another backlog now.
                    return rows.result().entries().isEmpty()
                            ? SharedIds.unlessForeign(rows.result(), found)
                            : find(queue, id);
                });
    }

    public Future<Cancellation> cancel(Queue queue, String id) {
        return cancel(queue, id, Deadline.now() + SETTLE_WAIT_MILLIS).onSuccess(result -> {
            if (result == Cancellation.CANCELLED) {
                metrics.of(queue.config()).count(QueueMetrics.StreamEvent.CANCELLED, 1);
            }
        });
    }

    public Future<Change.Result> change(Queue queue, String id, Change change) {
        if (change.kind() != Change.Kind.RETRY) {
            return change(queue, id, change, Deadline.now() + SETTLE_WAIT_MILLIS);
        }
        // A job fails only in Redis.
        return changeInRedis(queue, id, change)
                .compose(result -> result != Change.Result.NOT_FOUND
                        ? Future.succeededFuture(result)
                        : find(queue, id).map(found -> found.isPresent() ? Change.Result.WRONG_STATE : result));
    }

    /** Those with this name, or else all. */
    public Future<Progress> retryFailed(Queue queue, @Nullable String name) {
        return StoreFailures.ofRedis(QueuedJobs.of(links, queue).retryFailed(name));
    }

    private Future<Optional<FoundJob>> findOriginal(Queue queue, String id, DeferredJobs.Rows rows) {
        return ids.originalOf(queue, id, rows)
                .compose(original -> original.map(its -> ids.findInRedis(queue, its))
                        .orElse(Future.succeededFuture(Optional.empty())));
    }

    private Future<Cancellation> cancel(Queue queue, String id, long giveUpAt) {
        return ids.rowsMeantBy(queue, id)
                .compose(found -> outbox.cancel(queue.name(), id, found, isReachable(queue))
                        .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_OUTBOX))
                        .compose(rows -> {
                            if (rows.blocked()) {
                                return afterAMoment(queue, giveUpAt, () -> cancel(queue, id, giveUpAt));
                            }
                            if (rows.deleted() && !rows.mayRepeat()) {
                                return Future.succeededFuture(Cancellation.CANCELLED);
                            }
                            return (rows.deleted() ? afterDeleting(queue, id, found) : cancelInRedis(queue, id))
                                    .compose(result -> result == Cancellation.NOT_FOUND
                                            ? notFound(found)
                                            : Future.succeededFuture(result));
                        }));
    }

    private Future<Cancellation> notFound(DeferredJobs.Rows rows) {
        return outbox.confirmDeletions()
                .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_OUTBOX))
                .compose(confirmed -> SharedIds.unlessForeign(rows, Cancellation.NOT_FOUND));
    }

    private Future<Cancellation> cancelInRedis(Queue queue, String id) {
        return QueuedJobs.of(links, queue)
                .cancel(id)
                .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_REDIS))
                .map(removal -> switch (removal) {
                    case CANCELLED -> Cancellation.CANCELLED;
                    case ABSENT -> Cancellation.NOT_FOUND;
                    case ACTIVE -> Cancellation.ACTIVE;
                    case COMPLETED -> Cancellation.COMPLETED;
                    case FAILED -> Cancellation.FAILED;
                    case LINKED -> Cancellation.LINKED;
                });
    }

    /** Deleting rows has cancelled a job, unless they only repeated one that has reached Redis. */
    private Future<Cancellation> afterDeleting(Queue queue, String id, DeferredJobs.Rows rows) {
        return ids.originalOf(queue, id, rows)
                .compose(original -> original.map(its -> cancelInRedis(queue, its))
                        .orElse(Future.succeededFuture(Cancellation.CANCELLED)))
                .compose(inRedis -> inRedis == Cancellation.NOT_FOUND
                        ? ids.areRepeats(queue, rows).map(repeats -> repeats ? inRedis : Cancellation.CANCELLED)
                        : Future.succeededFuture(inRedis));
    }

    private Future<Change.Result> change(Queue queue, String id, Change change, long giveUpAt) {
        Future<DeferredJobs.Rows> named = ids.rowsMeantBy(queue, id);
        return named.compose(found -> outbox.change(
                                queue.name(),
                                id,
                                found,
                                change,
                                links.nodes().of(queue).now())
                        .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_OUTBOX)))
                .compose(rows -> {
                    if (rows.blocked()) {
                        return afterAMoment(queue, giveUpAt, () -> change(queue, id, change, giveUpAt));
                    }
                    Change.Result inOutbox = !rows.found()
                            ? Change.Result.NOT_FOUND
                            : change.kind() == Change.Kind.PRIORITY || rows.wasDelayed()
                                    ? Change.Result.CHANGED
                                    : Change.Result.WRONG_STATE;
                    // A row that repeats a job in Redis will be dropped, so that one counts.
                    Future<Optional<String>> original = rows.mayRepeat()
                            ? ids.originalOf(queue, id, named.result())
                            : Future.succeededFuture(rows.found() ? Optional.empty() : Optional.of(id));
                    return original.compose(its -> its.isEmpty()
                            ? Future.succeededFuture(inOutbox)
                            : changeInRedis(queue, its.get(), change)
                                    .map(inRedis -> inRedis == Change.Result.NOT_FOUND
                                                    || (inRedis == Change.Result.WRONG_STATE
                                                            && inOutbox == Change.Result.CHANGED)
                                            ? inOutbox
                                            : inRedis));
                })
                .compose(result -> result == Change.Result.NOT_FOUND
                        ? SharedIds.unlessForeign(named.result(), result)
                        : Future.succeededFuture(result));
    }

    private Future<Change.Result> changeInRedis(Queue queue, String id, Change change) {
        return QueuedJobs.of(links, queue)
                .change(id, change)
                .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_REDIS));
    }

    /** For a job that may be in Redis, or on its way there. */
    private <T> Future<T> afterAMoment(Queue queue, long giveUpAt, Supplier<Future<T>> again) {
        if (!isReachable(queue)) {
            return OutcomeUnknown.because(StoreFailures.NO_REDIS);
        }
        return Deadline.now() > giveUpAt
                ? OutcomeUnknown.because("The job is on its way into Redis")
                : vertx.timer(SETTLE_POLL_MILLIS).compose(waited -> again.get());
    }

    private boolean isReachable(Queue queue) {
        return links.nodes().of(queue).fault() == null;
    }
}
