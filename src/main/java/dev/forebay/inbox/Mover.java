package dev.forebay.inbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Deadline;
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
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one inbox empty. Its events wake the mover, which otherwise looks as seldom as a waiting worker. */
final class Mover implements EventFeeds.Listener {
    record Means(Vertx vertx, RedisLinks links, EventFeeds feeds, Splits splits, Metrics metrics) {}

    /** What a move looks at. It always takes the jobs that are ready. */
    private enum Look implements Labelled {
        READY,
        DELAYED,
        SCHEDULES,
        PARENTS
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
    private final EnumSet<Look> wanted = EnumSet.noneOf(Look.class);

    private long lookTimer = -1;
    private long dueTimer = -1;
    private long schedulesRestUntil = Long.MIN_VALUE;

    Mover(Means means, Queue queue) {
        this.means = means;
        this.queue = queue;
        this.inbox = BullMqDriver.inboxOf(queue);
        this.feed = means.feeds().listen(inbox, EventFeeds.ANY_JOB, this);
    }

    void start() {
        feed.start();
        lookTimer = means.vertx().setPeriodic(EventFeeds.LOOK_AGAIN_MILLIS, timer -> mayHaveMissed());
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
            case "waiting" -> want(Set.of(Look.READY));
            case "waiting-children" -> want(Set.of(Look.PARENTS));
            case "resumed" -> mayHaveMissed();
            case "delayed" -> {
                if (!event.jobId().startsWith("repeat:")) {
                    want(Set.of(Look.DELAYED));
                } else if (Deadline.now() >= schedulesRestUntil) {
                    want(Set.of(Look.SCHEDULES));
                }
            }
            default -> {}
        }
    }

    @Override
    public void mayHaveMissed() {
        want(EnumSet.allOf(Look.class));
    }

    @Override
    public boolean isWaiting() {
        return !isStopped;
    }

    private void want(Set<Look> looks) {
        wanted.addAll(looks);
        if (!isMoving) {
            moveIfWanted(Json.object());
        }
    }

    private void moveIfWanted(ObjectNode verdicts) {
        Set<Look> looks = EnumSet.copyOf(wanted);
        wanted.clear();
        isMoving = !looks.isEmpty() && !isStopped;
        if (!isMoving) {
            return;
        }
        Script.Call call = MOVE.with("inbox", inbox.redisKey() + ":")
                .with("looks", looks.stream().map(Look::label).toList())
                .with("judges_all", means.splits().hasAnyOf(queue))
                .with("verdicts", verdicts)
                .with("most_bytes", MOST_BYTES);
        means.links()
                .askApart(queue, call)
                .compose(reply -> read(reply, looks))
                .onComplete(this::moveIfWanted, this::retry);
    }

    /** Gives the verdicts for the next move. */
    private Future<ObjectNode> read(ScriptReply reply, Set<Look> looks) {
        new ScriptReply(reply.get("tally")).forEach((outcome, jobs) -> count(outcome, jobs.toLong()));
        if (looks.contains(Look.SCHEDULES)) {
            awaitSchedules(reply);
        }
        List<UnjudgedJob> unjudged = UnjudgedJob.allIn(reply.get("unjudged"));
        if (reply.isTrue("has_more") || !unjudged.isEmpty()) {
            want(looks);
        }
        if (unjudged.isEmpty() && refusal != null) {
            LOG.info("The inbox of {} moves its jobs again", queue.name());
            refusal = null;
        }
        return unjudged.isEmpty() ? Future.succeededFuture(Json.object()) : judge(unjudged);
    }

    /** No event of the inbox says that a job is no longer held. A look reads all of them, so many get a long rest. */
    private void awaitSchedules(ScriptReply reply) {
        long held = reply.number("held");
        long rest = held / 2;
        long dueIn = reply.isTrue("due_in") ? reply.number("due_in") : Long.MAX_VALUE;
        long pause = Math.max(rest, held > 0 ? Math.min(dueIn, RETRY_MILLIS) : dueIn);
        schedulesRestUntil = Deadline.now() + rest;
        means.vertx().cancelTimer(dueTimer);
        if (pause < EventFeeds.LOOK_AGAIN_MILLIS) {
            dueTimer = means.vertx().setTimer(Math.max(1, pause), timer -> want(Set.of(Look.SCHEDULES)));
        }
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
        mayHaveMissed();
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
