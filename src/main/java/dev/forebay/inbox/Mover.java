package dev.forebay.inbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.body.Body;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.bullmq.BullMqDriver;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.routing.Splits;
import dev.forebay.schedule.Schedulers;
import dev.forebay.worker.EventFeeds;
import dev.forebay.worker.JobEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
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
        List<ScriptReply> unjudged = reply.records("unjudged", same -> same);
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
    private Future<ObjectNode> judge(List<ScriptReply> jobs) {
        Schedulers schedulers = new Schedulers(means.links());
        List<Future<Boolean>> advanced = jobs.stream()
                .filter(job -> job.isTrue("scheduler"))
                .map(job -> schedulers.advance(inbox, job.text("scheduler"), job.text("id"), job.textOrNull("opts")))
                .toList();
        // A flow's jobs come without their data, and stay with their queue.
        List<ScriptReply> free = jobs.stream().filter(job -> job.isTrue("data")).toList();
        ObjectNode verdicts = Json.object();
        jobs.forEach(job -> verdicts.putObject(job.text("mark")));
        return Future.all(advanced)
                .compose(all -> means.splits().judge(queue, free, Mover::inputOf))
                .map(diversions -> {
                    diversions.forEach((at, to) -> verdicts.set(free.get(at).text("mark"), queue.guardOf(to)));
                    return verdicts;
                });
    }

    private static ExpressionInput inputOf(ScriptReply job) {
        return new ExpressionInput(Body.of(Json.valueOrString(job.get("data").toBytes())), job.text("name"));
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
