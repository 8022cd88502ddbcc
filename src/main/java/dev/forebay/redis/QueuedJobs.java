package dev.forebay.redis;

import dev.forebay.base.Progress;
import dev.forebay.job.Cancellation;
import dev.forebay.job.Change;
import dev.forebay.job.Erasure;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobPage;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The jobs of one queue in Redis. The defaults suit a type that has no index of ids. */
public interface QueuedJobs {
    /**
     * Counts jobs by state.
     *
     * @param others the states that only Redis has, by name, unless it is of one group
     * @param whole unless there were too many jobs to look at each one's group, or too many priorities
     */
    record Tally(
            Map<Integer, Long> readyByPriority, long active, long delayed, Map<String, Long> others, boolean whole) {}

    QueuedJobs NONE = id -> Future.succeededFuture(Cancellation.NOT_FOUND);

    static QueuedJobs of(RedisLinks links, Queue queue) {
        return queue.has(Feature.DURABLE) ? DurableDriver.of(queue).jobs(links, queue) : NONE;
    }

    default Future<Optional<FoundJob>> find(String id) {
        return Future.succeededFuture(Optional.empty());
    }

    /** Gives the job's {@link FoundJob#timestamp}. A type that can do so without the job's data should. */
    default Future<Optional<Long>> timestampOf(String id) {
        return find(id).map(found -> found.map(FoundJob::timestamp));
    }

    Future<Cancellation> cancel(String id);

    /** As {@link #cancel}, but a job that has finished goes too. */
    default Future<Cancellation> remove(String id) {
        return cancel(id);
    }

    /**
     * Removes the jobs in whatever state they are, and gives a result for each, in order. It takes many short calls
     * where Redis has much to search. After a failure some jobs may be gone, and it is safe to repeat.
     */
    default Future<List<Erasure>> erase(List<Erasure.Target> jobs) {
        return Future.succeededFuture(Collections.nCopies(jobs.size(), Erasure.ABSENT));
    }

    default Future<Change.Result> change(String id, Change change) {
        return Future.succeededFuture(Change.Result.NOT_FOUND);
    }

    /** Those that have failed by now, with this name or with any. */
    default Future<Progress> retryFailed(@Nullable String name) {
        return Future.succeededFuture(new Progress(0, List.of(), false));
    }

    /** For a type with {@link Feature#REORDERING}. It counts one group's jobs, or with null all. */
    default Future<Tally> tally(@Nullable String group) {
        return Future.succeededFuture(new Tally(Map.of(), 0, 0, Map.of(), false));
    }

    /** {@code after} is an earlier page's {@code next}, or "0". */
    default Future<JobPage> list(JobPage.State state, @Nullable String group, String after, int limit) {
        return Future.succeededFuture(JobPage.EMPTY);
    }
}
