package dev.forebay.inbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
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
    private boolean mayHaveJobs;
    private boolean isStopped;
    private long timer = -1;

    Mover(Means means, Queue queue) {
        this.means = means;
        this.queue = queue;
        this.inbox = BullMqDriver.inboxOf(queue);
        this.feed = means.feeds().listen(inbox, EventFeeds.ANY_JOB, this);
    }

    void start() {
        feed.start();
        mayHaveMissed();
    }

    void stop() {
        isStopped = true;
        feed.remove(EventFeeds.ANY_JOB, this);
    }

    /** Null while all is well, and while the whole server is unfit, which is reported elsewhere. Safe on any thread. */
    @Nullable
    String refusal() {
        return refusal;
    }

    @Override
    public void hear(JobEvent event) {
        if (event.bringsJobs()) {
            mayHaveMissed();
        }
    }

    @Override
    public void mayHaveMissed() {
        mayHaveJobs = true;
        if (!isMoving) {
            move(Json.object());
        }
    }

    @Override
    public boolean isWaiting() {
        return !isStopped;
    }

    private void move(ObjectNode verdicts) {
        means.vertx().cancelTimer(timer);
        if (isStopped) {
            return;
        }
        isMoving = true;
        mayHaveJobs = false;
        Script.Call call = MOVE.with("inbox", inbox.redisKey() + ":")
                .with("judges_all", means.splits().hasAnyOf(queue))
                .with("verdicts", verdicts)
                .with("most_bytes", MOST_BYTES);
        means.links().askApart(queue, call).compose(this::goOn).onFailure(this::retry);
    }

    private Future<?> goOn(ScriptReply reply) {
        new ScriptReply(reply.get("tally")).forEach((outcome, jobs) -> count(outcome, jobs.toLong()));
        List<UnjudgedJob> unjudged = UnjudgedJob.allIn(reply.get("unjudged"));
        if (!unjudged.isEmpty()) {
            return judge(unjudged).onSuccess(this::move);
        }
        if (refusal != null) {
            LOG.info("The inbox of {} moves its jobs again", queue.name());
            refusal = null;
        }
        isMoving = false;
        if (mayHaveJobs || reply.isTrue("has_more")) {
            move(Json.object());
        } else {
            long due = reply.isTrue("look_in") ? reply.number("look_in") : Long.MAX_VALUE;
            moveIn(Math.min(due, EventFeeds.LOOK_AGAIN_MILLIS));
        }
        return Future.succeededFuture();
    }

    /** As a worker would, it makes a scheduler's next job before this one leaves. */
    private Future<ObjectNode> judge(List<UnjudgedJob> jobs) {
        ObjectNode verdicts = Json.object();
        List<Future<Boolean>> advanced = new ArrayList<>();
        for (UnjudgedJob job : jobs) {
            verdicts.putObject(job.mark());
            if (job.scheduler() != null) {
                advanced.add(new Schedulers(means.links()).advance(inbox, job.scheduler(), job.id(), job.options()));
            }
        }
        List<UnjudgedJob> free = jobs.stream().filter(job -> job.data() != null).toList();
        return Future.all(advanced)
                .compose(all -> means.splits().judge(queue, free, UnjudgedJob::toInput))
                .map(diversions -> {
                    diversions.forEach((at, to) -> verdicts.set(free.get(at).mark(), queue.guardOf(to)));
                    return verdicts;
                });
    }

    /** The mover counts as busy during the pause, so that new jobs do not shorten it. */
    private void retry(Throwable failure) {
        RedisFault fault = RedisFault.of(failure);
        boolean isOwn = means.links().nodes().of(queue).fault() == null && !fault.isOfTheTransfer();
        if (isOwn && refusal == null) {
            LOG.warn("The jobs in the inbox of {} cannot move: {}", queue.name(), RedisFault.describe(failure));
        }
        refusal = isOwn ? RedisFault.describe(failure) : null;
        isMoving = true;
        moveIn(RETRY_MILLIS);
    }

    private void moveIn(long millis) {
        timer = means.vertx().setTimer(Math.max(1, millis), id -> move(Json.object()));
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
