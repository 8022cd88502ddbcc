package dev.forebay.redis;

import dev.forebay.base.Labelled;
import dev.forebay.base.Progress;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobPage;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The jobs of one queue in Redis. The defaults suit a type that has no index of ids. */
public interface QueuedJobs {
    /** What a removal found. */
    enum Removal implements Labelled {
        CANCELLED,
        ABSENT,
        ACTIVE,
        COMPLETED,
        FAILED,
        /** Part of a flow or a schedule, which Forebay never creates and cannot take apart. */
        LINKED
    }

    QueuedJobs NONE = id -> Future.succeededFuture(Removal.ABSENT);

    static QueuedJobs of(RedisLinks links, Queue queue) {
        return queue.has(Feature.DURABLE) ? DurableDriver.of(queue).jobs(links, queue) : NONE;
    }

    default Future<Optional<FoundJob>> find(String id) {
        return Future.succeededFuture(Optional.empty());
    }

    Future<Removal> cancel(String id);

    default Future<Change.Result> change(String id, Change change) {
        return Future.succeededFuture(Change.Result.NOT_FOUND);
    }

    /** Those that have failed by now, with this name or with any. */
    default Future<Progress> retryFailed(@Nullable String name) {
        return Future.succeededFuture(new Progress(0, false));
    }

    /** {@code after} is an earlier page's {@code next}, or "0". */
    default Future<JobPage> list(JobPage.State state, @Nullable String group, String after, int limit) {
        return Future.succeededFuture(JobPage.EMPTY);
    }
}
