package dev.forebay.manage;

import static dev.forebay.manage.StoreFailures.ofJobInOutbox;
import static dev.forebay.manage.StoreFailures.ofJobInRedis;
import static io.vertx.core.Future.succeededFuture;

import dev.forebay.job.FoundJob;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.DeferredJobs.Rows;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.function.Supplier;

/** Says which job an id means. The jobs of all the windows of an idempotency key share one, which means the latest. */
record JobLookup(DeferredJobs outbox, RedisJobs redis, Queue queue, String id) {
    /** Says whether the rows' id was made from an idempotency key, and not chosen or made up. */
    static boolean haveKeysId(Rows rows) {
        return rows.latest() != null && rows.latest().hasKeysId();
    }

    /** Gives the result for a job that was not found, unless an adoption may yet bring it. */
    static <T> Future<T> unlessForeign(Rows rows, T notFound) {
        return rows.anyForeign()
                ? OutcomeUnknown.because("A job with this id waits for another destination, and may be adopted")
                : succeededFuture(notFound);
    }

    Future<Optional<FoundJob>> find() {
        return rows().compose(this::findAmong, this::findWithoutOutbox);
    }

    /** Gives the rows with the id, less those that belong to an earlier job than the one in Redis. */
    Future<Rows> rowsMeant() {
        return rows().compose(rows -> {
            if (!haveKeysId(rows)) {
                return succeededFuture(rows);
            }
            if (!redis.isReachable(queue)) {
                return OutcomeUnknown.because(StoreFailures.NO_REDIS);
            }
            return ofJobInRedis(redis.of(queue).timestampOf(id))
                    .map(queued -> queued.map(rows::sharingIdWithJobFrom).orElse(rows));
        });
    }

    /** Gives the id of the job in Redis that the rows repeat by their idempotency key, if they do. */
    Future<Optional<String>> repeatedByKey(Rows rows) {
        return rows.latest() == null
                ? succeededFuture(Optional.empty())
                : ofJobInRedis(redis.suffixOfOriginal(queue, rows.latest())).map(suffix -> suffix.map(id::concat));
    }

    private Future<Rows> rows() {
        return ofJobInOutbox(outbox.rowsOf(queue, id))
                .compose(rows -> rows.anyUnmerged()
                        ? OutcomeUnknown.because(
                                "A gateway that had not yet reached its Redis has stored a job with this id")
                        : succeededFuture(rows));
    }

    private Future<Optional<FoundJob>> findAmong(Rows rows) {
        if (rows.entries().isEmpty()) {
            return findInRedisOr(id, () -> unlessForeign(rows, Optional.empty()));
        }
        // Rows that have gone since they were read may be in another backlog now, so the search starts again.
        return ofJobInOutbox(outbox.find(queue, id, rows))
                .compose(
                        row -> row.isPresent() ? rowOrJobInRedis(rows, row) : findInRedisOr(id, this::find),
                        this::findWithoutOutbox);
    }

    /** Without the outbox's answer a job can still be found, but cannot be said to be missing. */
    private Future<Optional<FoundJob>> findWithoutOutbox(Throwable why) {
        return findInRedisOr(id, () -> Future.failedFuture(why)).recover(either -> Future.failedFuture(why));
    }

    /** The row counts, unless Redis has a later job with its id, or the job that it repeats. */
    private Future<Optional<FoundJob>> rowOrJobInRedis(Rows rows, Optional<FoundJob> row) {
        return redis.of(queue).find(id).otherwise(Optional.empty()).compose(queued -> {
            if (queued.isEmpty()) {
                return succeededFuture(row);
            }
            boolean isLater = rows.sharingIdWithJobFrom(queued.get().timestamp())
                    .entries()
                    .isEmpty();
            if (isLater || !haveKeysId(rows)) {
                return succeededFuture(queued);
            }
            // It is fetched even under the same id, since the row itself may have taken that over meanwhile.
            return repeatedByKey(rows)
                    .compose(original -> original.isPresent()
                            ? findInRedisOr(original.get(), () -> succeededFuture(row))
                            : succeededFuture(row));
        });
    }

    private Future<Optional<FoundJob>> findInRedisOr(String idInRedis, Supplier<Future<Optional<FoundJob>>> absent) {
        return ofJobInRedis(redis.of(queue).find(idInRedis))
                .compose(queued -> queued.isPresent() ? succeededFuture(queued) : absent.get());
    }
}
