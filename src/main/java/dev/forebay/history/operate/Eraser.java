package dev.forebay.history.operate;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Affected;
import dev.forebay.history.store.DoomedJob;
import dev.forebay.history.store.ErasureStore;
import dev.forebay.history.store.EventFilter;
import dev.forebay.history.store.EventStore;
import dev.forebay.history.store.JobLink;
import dev.forebay.history.store.Ref;
import dev.forebay.history.store.StoredEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Erases events with their jobs. A job that cannot be reached is noted before its event goes, and is tried again later. */
public record Eraser(Vertx vertx, EventStore events, ErasureStore store, JobEraser jobs) {
    /** A call ends once it has this many to report. */
    private static final int MOST_UNREACHED = 1000;

    public record Unreached(Ref event, DoomedJob job, JobEraser.Obstacle obstacle) {}

    /** What one call has come to. */
    public static final class Result {
        public final List<Unreached> unreached = new ArrayList<>();
        public long matched;
        public long erased;
        public long removedJobs;
        /** Of this and earlier erasures. */
        public long pendingJobs;

        public @Nullable Ref next;
    }

    /** Newest first, so that it leaves alone what arrives meanwhile. */
    public Future<Result> erase(EventFilter filter, long limit, boolean isDryRun, Affected affected) {
        Result result = new Result();
        Walk walk = new Walk(events, filter, false, limit);
        return walk.run(
                        vertx,
                        page -> (isDryRun ? Future.succeededFuture(page.size()) : step(page, result, affected))
                                .andThen(taken -> {
                                    result.matched += taken.succeeded() ? taken.result() : 0;
                                    if (result.unreached.size() >= MOST_UNREACHED) {
                                        walk.endSoon();
                                    }
                                }))
                .compose(over -> store.count())
                .map(pending -> {
                    result.pendingJobs = pending;
                    result.next = walk.next();
                    return result;
                });
    }

    /** Tries again some of the jobs that earlier erasures, on any gateway, have left. */
    public Future<?> finishEarlier() {
        return store.take(JobEraser.JOBS_AT_ONCE)
                .compose(doomed -> jobs.erase(doomed)
                        .compose(tried -> store.forget(doomed.stream()
                                .filter(job -> !tried.left().containsKey(job))
                                .toList())));
    }

    private Future<Integer> step(List<StoredEvent> page, Result result, Affected affected) {
        Map<DoomedJob, Ref> doomed = new LinkedHashMap<>();
        int count = 0;
        for (; count < page.size() && doomed.size() < JobEraser.JOBS_AT_ONCE; count++) {
            addJobs(page.get(count).ref(), page.get(count).summary().jobs(), doomed);
        }
        List<StoredEvent> taken = page.subList(0, count);
        affected.addIds(taken.stream().map(event -> event.ref().toString()).toList());
        doomed.keySet().forEach(job -> affected.addQueue(job.queue()));
        return eraseJobs(doomed, result)
                .compose(done -> store.erase(taken))
                .compose(erased -> {
                    result.erased += erased.size();
                    // A replay may have added jobs meanwhile.
                    Map<DoomedJob, Ref> late = new LinkedHashMap<>();
                    erased.forEach((event, links) -> addJobs(event, links, late));
                    late.keySet().removeAll(doomed.keySet());
                    return eraseJobs(late, result)
                            .recover(failure -> store.postpone(List.copyOf(late.keySet()))
                                    .compose(noted -> Future.failedFuture(failure)));
                })
                .map(taken.size());
    }

    private Future<Void> eraseJobs(Map<DoomedJob, Ref> doomed, Result result) {
        return jobs.erase(List.copyOf(doomed.keySet())).compose(tried -> {
            result.removedJobs += tried.removed().size();
            tried.left()
                    .forEach((job, obstacle) ->
                            result.unreached.add(new Unreached(requireNonNull(doomed.get(job)), job, obstacle)));
            return store.postpone(List.copyOf(tried.left().keySet())).mapEmpty();
        });
    }

    private static void addJobs(Ref event, List<JobLink> links, Map<DoomedJob, Ref> into) {
        links.stream().flatMap(link -> Stream.ofNullable(link.doomed(event))).forEach(job -> into.put(job, event));
    }
}
