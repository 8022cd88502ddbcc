package dev.forebay.manage;

import dev.forebay.job.JobPage;
import dev.forebay.job.JobPage.State;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueuedJobs;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists and counts a queue's jobs in both stores. One that moves meanwhile may be missed, or seen twice. */
public record JobBrowser(DeferredJobs outbox, RedisJobs redis) {
    /** Counts one priority's ready jobs. */
    public record Ready(long inRedis, long inOutbox) {}

    /** See {@link QueuedJobs.Tally} for {@code others} and {@code whole}. */
    public record Counts(
            SortedMap<Integer, Ready> waiting, long active, long delayed, Map<String, Long> others, boolean whole) {}

    /** A cursor is r for Redis or o for the outbox, and then a place in that store. */
    public static final Pattern CURSOR = Pattern.compile("r\\d{1,15}(-\\d{1,15})?|o\\d{1,18}");

    public static final String FIRST_PAGE = "r0";

    /** Lists first those in Redis, as workers will take them, then those in the outbox, as they arrived. */
    public Future<JobPage> list(Queue queue, State state, @Nullable String group, String after, int limit) {
        String place = after.substring(1);
        if (after.startsWith("o") || state == State.PARKED || state == State.EXPIRED) {
            return fromOutbox(queue, state, group, after.startsWith("o") ? Long.parseLong(place) : 0, limit, List.of());
        }
        return StoreFailures.ofRedis(redis.of(queue).list(state, group, place, limit))
                .compose(page -> page.next() != null
                        ? Future.succeededFuture(new JobPage(page.jobs(), "r" + page.next()))
                        : fromOutbox(queue, state, group, 0, limit - page.jobs().size(), page.jobs()));
    }

    public Future<Counts> count(Queue queue, @Nullable String group) {
        return StoreFailures.ofOutbox(outbox.count(queue, group))
                .compose(rows ->
                        StoreFailures.ofRedis(redis.of(queue).tally(group)).map(jobs -> sum(rows, jobs)));
    }

    private static Counts sum(DeferredJobs.Counts rows, QueuedJobs.Tally jobs) {
        SortedMap<Integer, Ready> waiting = new TreeMap<>();
        rows.byPriority().forEach((priority, count) -> waiting.put(priority, new Ready(0, count)));
        jobs.readyByPriority()
                .forEach((priority, count) ->
                        waiting.put(priority, new Ready(count, rows.byPriority().getOrDefault(priority, 0L))));
        boolean whole = jobs.whole() && rows.byPriority().size() < DeferredJobs.MOST_PRIORITIES;
        return new Counts(waiting, jobs.active(), jobs.delayed() + rows.scheduled(), jobs.others(), whole);
    }

    private Future<JobPage> fromOutbox(
            Queue queue, State state, @Nullable String group, long afterSeq, int limit, List<JobPage.Entry> before) {
        RowState rows = switch (state) {
            case WAITING -> RowState.PENDING;
            case DELAYED -> RowState.SCHEDULED;
            case PARKED -> RowState.PARKED;
            case EXPIRED -> RowState.EXPIRED;
            case ACTIVE, COMPLETED, FAILED -> null;
        };
        if (rows == null || limit == 0) {
            return Future.succeededFuture(new JobPage(before, rows == null ? null : "o0"));
        }
        return StoreFailures.ofOutbox(outbox.list(queue, rows, group, afterSeq, limit))
                .map(page -> new JobPage(
                        Stream.concat(before.stream(), page.jobs().stream()).toList(),
                        page.next() == null ? null : "o" + page.next()));
    }
}
