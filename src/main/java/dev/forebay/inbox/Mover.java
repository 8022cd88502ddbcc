package dev.forebay.inbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.bullmq.BullMqDriver;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import dev.forebay.routing.Splits;
import dev.forebay.schedule.Schedulers;
import dev.forebay.worker.EventFeeds;
import dev.forebay.worker.JobEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one inbox empty. Its events wake the mover, which otherwise looks as seldom as a waiting worker. */
final class Mover implements EventFeeds.Listener {
    record Means(Vertx vertx, RedisLinks links, EventFeeds feeds, Splits splits, Metrics metrics) {}

    /** Which of the delayed jobs a move looks at. Each includes those before it. */
    private enum Reach implements Labelled {
        READY,
        DUE,
        ALL
    }

    private static final Logger LOG = LoggerFactory.getLogger(Mover.class);
    private static final Script MOVE = Script.of("bullmq/inbox/move");
    private static final int MOST_BYTES = 1 << 20;
    private static final long RETRY_MILLIS = 250;

    private final Means means;
    private final Queue queue;
    private final Queue inbox;
    private final EventFeeds.Feed feed;
    private volatile @Nullable String refusal;
    private boolean isMoving;
    private boolean isStopped;

    /** For what has happened since the latest move began. */
    private @Nullable Reach wanted;

    private long lookTimer = -1;
    private long dueTimer = -1;

    Mover(Means means, Queue queue) {
        this.means = means;
        this.queue = queue;
        this.inbox = BullMqDriver.inboxOf(queue);
        this.feed = means.feeds().listen(inbox, EventFeeds.ANY_JOB, this);
    }

    void start() {
        feed.start();
        lookTimer = means.vertx().setPeriodic(EventFeeds.LOOK_AGAIN_MILLIS, timer -> want(Reach.ALL));
        mayHaveMissed();
    }

    void stop() {
        isStopped = true;
        means.vertx().cancelTimer(lookTimer);
        feed.remove(EventFeeds.ANY_JOB, this);
    }

    /** Null while all is well, and while the whole server is unfit, which is reported elsewhere. Safe on any thread. */
    @Nullable
    String refusal() {
        return refusal;
    }

    @Override
    public void hear(JobEvent event) {
        switch (event.name()) {
            case "waiting" -> want(Reach.READY);
            case "delayed" -> want(event.jobId().startsWith("repeat:") ? Reach.DUE : Reach.ALL);
            case "resumed" -> want(Reach.ALL);
            default -> {}
        }
    }

    @Override
    public void mayHaveMissed() {
        want(Reach.ALL);
    }

    @Override
    public boolean isWaiting() {
        return !isStopped;
    }

    private void want(Reach reach) {
        wanted = wanted == null || reach.compareTo(wanted) > 0 ? reach : wanted;
        if (!isMoving) {
            moveIfWanted(Json.object());
        }
    }

    private void moveIfWanted(ObjectNode verdicts) {
        Reach reach = wanted;
        wanted = null;
        isMoving = reach != null && !isStopped;
        if (reach == null || isStopped) {
            return;
        }
        Script.Call call = MOVE.with("inbox", inbox.redisKey() + ":")
                .with("reach", reach.label())
                .with("judges_all", means.splits().hasAnyOf(queue))
                .with("verdicts", verdicts)
                .with("most_bytes", MOST_BYTES);
        means.links()
                .askApart(queue, call)
                .compose(reply -> read(reply, reach))
                .onComplete(this::moveIfWanted, this::retry);
    }

    /** Gives the verdicts for the next move. */
    private Future<ObjectNode> read(ScriptReply reply, Reach reach) {
        new ScriptReply(reply.get("tally")).forEach((outcome, jobs) -> count(outcome, jobs.toLong()));
        if (reach != Reach.READY) {
            means.vertx().cancelTimer(dueTimer);
            if (reply.isTrue("look_in")) {
                dueTimer = means.vertx().setTimer(Math.max(1, reply.number("look_in")), timer -> want(Reach.DUE));
            }
        }
        List<UnjudgedJob> unjudged = UnjudgedJob.allIn(reply.get("unjudged"));
        if (reply.isTrue("has_more") || !unjudged.isEmpty()) {
            want(reach);
        }
        if (unjudged.isEmpty() && refusal != null) {
            LOG.info("The inbox of {} moves its jobs again", queue.name());
            refusal = null;
        }
        return unjudged.isEmpty() ? Future.succeededFuture(Json.object()) : judge(unjudged);
    }

    private Future<ObjectNode> judge(List<UnjudgedJob> jobs) {
        ObjectNode verdicts = Json.object();
        List<Future<?>> schedules = new ArrayList<>();
        for (UnjudgedJob job : jobs) {
            ObjectNode verdict = verdicts.putObject(job.mark());
            if (job.scheduler() != null) {
                verdict.put(
                        "opts",
                        BullMqDriver.optionsIn(job.options())
                                .without(List.of("repeat", "repeatJobKey"))
                                .toString());
                schedules.add(keepSchedule(job.scheduler(), job));
            }
        }
        List<UnjudgedJob> free = jobs.stream().filter(job -> job.data() != null).toList();
        return Future.all(schedules)
                .compose(all -> means.splits().judge(queue, free, UnjudgedJob::toInput))
                .map(diversions -> {
                    diversions.forEach((at, to) ->
                            verdicts.withObjectProperty(free.get(at).mark()).setAll(queue.guardOf(to)));
                    return verdicts;
                });
    }

    /**
     * Makes the next job before this one leaves, as a worker would. A scheduler of the same id in the queue is from
     * before its producer had the inbox, and the producer's upsert was meant to replace it.
     */
    private Future<?> keepSchedule(String scheduler, UnjudgedJob job) {
        Schedulers schedulers = new Schedulers(means.links());
        return Future.all(
                schedulers.advance(inbox, scheduler, job.id(), job.options()), schedulers.remove(queue, scheduler));
    }

    /** The mover counts as busy during the pause, so that new jobs do not shorten it. */
    private void retry(Throwable failure) {
        RedisFault fault = RedisFault.of(failure);
        boolean isOwn = means.links().nodes().of(queue).fault() == null && !fault.isOfTheTransfer();
        if (isOwn && refusal == null) {
            LOG.warn("The jobs in the inbox of {} cannot move: {}", queue.name(), RedisFault.describe(failure));
        }
        refusal = isOwn ? RedisFault.describe(failure) : null;
        want(Reach.ALL);
        means.vertx().setTimer(RETRY_MILLIS, timer -> moveIfWanted(Json.object()));
    }

    private void count(String outcome, long jobs) {
        means.metrics()
                .counter(
                        "forebay.inbox.jobs",
                        "Jobs that have left an inbox, by what has become of them",
                        "queue",
                        queue.name(),
                        "outcome",
                        outcome)
                .increment((double) jobs);
    }
}
