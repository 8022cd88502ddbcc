package dev.forebay.history.operate;

import dev.forebay.base.Labelled;
import dev.forebay.base.Periodic;
import dev.forebay.history.store.DoomedJob;
import dev.forebay.job.Erasure;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.OutboxRows.RowFilter;
import dev.forebay.outbox.OutboxRows.RowKey;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Removes jobs from the outbox, and then from Redis, which is the way that they move. */
public record JobEraser(Vertx vertx, QueueRegistry queues, OutboxRows rows, RedisLinks links) {
    static final int JOBS_AT_ONCE = 500;
    private static final int MOST_ROWS = 1000;

    /** Why a job may still be there. */
    public enum Obstacle implements Labelled {
        ACTIVE,
        LINKED,
        IN_DOUBT,
        UNAVAILABLE,
        UNKNOWN_QUEUE
    }

    record Result(Set<DoomedJob> removed, Map<DoomedJob, Obstacle> left) {}

    /** Fails only if the outbox does not answer. */
    Future<Result> erase(List<DoomedJob> jobs) {
        Result result = new Result(new HashSet<>(), new HashMap<>());
        Iterator<DoomedJob> mayHaveRows =
                jobs.stream().filter(this::mayHaveRows).iterator();
        Collection<List<DoomedJob>> batches = IntStream.range(0, jobs.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        index -> List.of(jobs.get(index).queue(), index / JOBS_AT_ONCE),
                        Collectors.mapping(jobs::get, Collectors.toList())))
                .values();
        return Periodic.whileTrue(
                        vertx,
                        () -> mayHaveRows.hasNext()
                                ? eraseRows(mayHaveRows.next(), result).map(true)
                                : Future.succeededFuture(false))
                .compose(done -> Periodic.inTurn(vertx, batches, batch -> eraseInRedis(batch, result)))
                .map(result);
    }

    /** A stream's dead letters can move back into the outbox. */
    private boolean mayHaveRows(DoomedJob job) {
        Queue queue = queues.find(job.queue());
        return !job.wentToRedis() || queue == null || queue.has(Feature.CONSUMER_GROUPS);
    }

    private Future<?> eraseRows(DoomedJob job, Result result) {
        return rows.list(
                        new RowFilter(null, null, job.id(), null, null, null, null, null, null),
                        RowKey.BEFORE_ALL,
                        MOST_ROWS)
                .compose(found -> {
                    List<RowKey> own = found.stream()
                            .filter(row -> Backlog.queueOf(row.key().queue()).equals(job.queue())
                                    && (job.timestamp() == null
                                            || row.arrivedAt().toEpochMilli() == job.arrivedAt()))
                            .map(OutboxRows.Summary::key)
                            .toList();
                    return own.isEmpty()
                            ? Future.succeededFuture()
                            : rows.apply(OutboxRows.Action.DISCARD, List.of(RowState.values()), own)
                                    .onSuccess(deleted -> {
                                        if (deleted < own.size()) {
                                            result.left().put(job, Obstacle.IN_DOUBT);
                                        } else {
                                            result.removed().add(job);
                                        }
                                    });
                });
    }

    private Future<?> eraseInRedis(List<DoomedJob> jobs, Result result) {
        Queue queue = queues.find(jobs.get(0).queue());
        Future<List<Erasure>> erased = queue == null || links.nodes().of(queue).fault() != null
                ? Future.failedFuture("not asked")
                : Future.succeededFuture(jobs.stream()
                                .map(job -> new Erasure.Target(
                                        job.id(), job.arrivedAt(), job.timestamp(), job.wentToRedis()))
                                .toList())
                        .compose(QueuedJobs.of(links, queue)::erase);
        return erased.andThen(answer -> {
            for (int index = 0; index < jobs.size(); index++) {
                DoomedJob job = jobs.get(index);
                Erasure erasure = answer.failed() ? null : answer.result().get(index);
                if (erasure == Erasure.REMOVED) {
                    result.removed().add(job);
                } else if (erasure == Erasure.ACTIVE || erasure == Erasure.LINKED) {
                    result.left().put(job, Obstacle.valueOf(erasure.name()));
                } else if (erasure == null && !hasNeverLeftOutbox(job, queue, result)) {
                    result.left().putIfAbsent(job, queue == null ? Obstacle.UNKNOWN_QUEUE : Obstacle.UNAVAILABLE);
                }
            }
        });
    }

    private static boolean hasNeverLeftOutbox(DoomedJob job, @Nullable Queue queue, Result result) {
        return result.removed().contains(job)
                && job.timestamp() != null
                && (queue == null || !queue.has(Feature.CONSUMER_GROUPS));
    }
}
