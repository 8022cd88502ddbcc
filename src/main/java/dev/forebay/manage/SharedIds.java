package dev.forebay.manage;

import dev.forebay.job.FoundJob;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.queue.Queue;
import dev.forebay.redis.IdempotencyWindows;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import java.util.Optional;

/** Says which job an id means. The jobs of all the windows of an idempotency key share one, which means the latest. */
final class SharedIds {
    private final DeferredJobs outbox;
    private final RedisLinks links;

    SharedIds(DeferredJobs outbox, RedisLinks links) {
        this.outbox = outbox;
        this.links = links;
    }

    /** Whether the job in Redis came after the window of the rows, which are then another's. */
    static boolean supersedes(FoundJob queued, DeferredJobs.Rows rows) {
        return rows.sharingIdWithJobFrom(queued.timestamp()).entries().isEmpty();
    }

    /** As far as the outbox alone can tell. */
    Future<DeferredJobs.Rows> rowsWith(Queue queue, String id) {
        return outbox.rowsOf(queue.name(), id)
                .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_OUTBOX))
                .compose(rows -> rows.anyUnmerged()
                        ? OutcomeUnknown.because(
                                "A gateway that had not yet reached its Redis has stored a job with this id")
                        : Future.succeededFuture(rows));
    }

    Future<DeferredJobs.Rows> rowsMeantBy(Queue queue, String id) {
        return rowsWith(queue, id).compose(rows -> {
            if (rows.latest() == null || !rows.latest().hasKeysId()) {
                return Future.succeededFuture(rows);
            }
            if (links.nodes().of(queue).fault() != null) {
                return OutcomeUnknown.because(StoreFailures.NO_REDIS);
            }
            return findInRedis(queue, id)
                    .map(queued -> queued.map(job -> rows.sharingIdWithJobFrom(job.timestamp()))
                            .orElse(rows));
        });
    }

    Future<Optional<FoundJob>> findInRedis(Queue queue, String id) {
        return QueuedJobs.of(links, queue).find(id).recover(failure -> OutcomeUnknown.because(StoreFailures.NO_REDIS));
    }

    /** Gives the result for a job that was not found, unless an adoption may yet bring it. */
    static <T> Future<T> unlessForeign(DeferredJobs.Rows rows, T notFound) {
        return rows.anyForeign()
                ? OutcomeUnknown.because("A job with this id waits for another destination, and may be adopted")
                : Future.succeededFuture(notFound);
    }

    /** The id of the job in Redis that the rows may repeat. Empty if they are certainly a job of their own. */
    Future<Optional<String>> originalOf(Queue queue, String id, DeferredJobs.Rows rows) {
        DeferredJobs.Keyed latest = rows.latest();
        return latest != null && latest.hasKeysId()
                ? suffixOfOriginal(queue, latest).map(suffix -> suffix.map(id::concat))
                : Future.succeededFuture(Optional.of(id));
    }

    /** Whether the rows' key makes them repeats of a job that has been in Redis. */
    Future<Boolean> areRepeats(Queue queue, DeferredJobs.Rows rows) {
        return rows.latest() == null
                ? Future.succeededFuture(false)
                : suffixOfOriginal(queue, rows.latest()).map(Optional::isPresent);
    }

    private Future<Optional<String>> suffixOfOriginal(Queue queue, DeferredJobs.Keyed row) {
        return new IdempotencyWindows(links)
                .covers(queue, row.mark(), row.arrivedAt(), row.skew())
                .recover(failure -> OutcomeUnknown.because(StoreFailures.NO_REDIS));
    }
}
