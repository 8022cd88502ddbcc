package dev.forebay.worker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Deadline;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Periodic;
import dev.forebay.base.Texts;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueKeys;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.Settlement;
import dev.forebay.redis.bullmq.BullMqDriver;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import dev.forebay.schedule.Schedulers;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Locks a queue's jobs for a worker, and takes its answers. */
public record JobLeases(Vertx vertx, RedisLinks links, Metrics metrics, boolean arePushes) {
    public static final Pattern RECEIPT = Pattern.compile("(?s)[0-9a-f]{32}:.+");

    /**
     * What one try has given.
     *
     * @param lookInMillis when a job may be ready although no event says so
     * @param isMaxed whether a concurrency has left no place
     */
    record Take(List<LeasedJob> jobs, long lookInMillis, boolean isMaxed) {}

    /**
     * What did not go as was asked, by receipt.
     *
     * @param stale their lease is over
     * @param unfinished of parents whose children forbid them to complete, so that the attempt has failed
     * @param isFull whether Redis has had no room for a progress or a log
     */
    public record Settled(List<String> stale, List<String> unfinished, boolean isFull) {}

    private static final Logger LOG = LoggerFactory.getLogger(JobLeases.class);
    private static final Script LEASE = Script.of("bullmq/worker/lease");
    private static final Script SETTLE = Script.of("bullmq/worker/settle");
    private static final Script RELEASE = Script.of("bullmq/worker/release");

    /** One call leases no further job once its jobs have this much data. */
    private static final int MOST_BYTES = 1 << 20;

    private static final int TOKEN_LENGTH = 32;
    private static final long RELEASE_RETRY_MILLIS = 250;

    /** Gives no jobs, and puts them back, if their worker {@code isGone} by the time that they are locked. */
    Future<Take> take(Queue queue, int most, BooleanSupplier isGone) {
        RedisFault known = links.nodes().of(queue).fault();
        if (known != null) {
            return known.asFailure();
        }
        String token = UUID.randomUUID().toString().replace("-", "");
        long lateAt = Deadline.now() + links.timeoutApart(queue);
        Script.Call call = LEASE.with("token", token)
                .with("most", most)
                .with("most_bytes", MOST_BYTES)
                .with(
                        "concurrency",
                        arePushes ? requireNonNull(queue.config().push()).concurrency() : null)
                .key("stalled_check", QueueKeys.stalledCheckKey(queue));
        return run(queue, call)
                .onFailure(failure -> {
                    if (RedisFault.of(failure).isOfTheTransfer()) {
                        release(queue, token, lateAt);
                    }
                })
                .compose(reply -> advanceSchedulers(queue, reply.get("jobs"))
                        .onFailure(failure -> release(queue, token, 0))
                        .map(reply))
                .map(reply -> {
                    List<LeasedJob> jobs = reply.get("jobs").stream()
                            .map(job -> jobOf(job, token))
                            .toList();
                    if (!jobs.isEmpty() && isGone.getAsBoolean()) {
                        release(queue, token, 0);
                        return new Take(List.of(), 0, false);
                    }
                    return new Take(jobs, reply.number("look_in"), reply.isTrue("is_maxed"));
                });
    }

    /** Takes up to {@link Settlement#MOST_RECEIPTS} in all. */
    public Future<Settled> settle(Queue queue, List<Settlement> settlements) {
        List<String> receipts = new ArrayList<>();
        Script.Call call = SETTLE.with("seed", ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE));
        for (Settlement settlement : settlements) {
            boolean isFirst = true;
            for (String receipt : settlement.receipts()) {
                call.row()
                        .column("token", receipt.substring(0, TOKEN_LENGTH))
                        .column("id", receipt.substring(TOKEN_LENGTH + 1))
                        .column("action", isFirst ? settlement.action().label() : null)
                        .column("value", isFirst ? settlement.value() : null)
                        .column("text", isFirst ? settlement.text() : null)
                        .column(
                                "delay",
                                isFirst && settlement.delay() != null
                                        ? settlement.delay().toMillis()
                                        : null);
                receipts.add(receipt);
                isFirst = false;
            }
        }
        Function<Response, List<String>> named = places ->
                places.stream().map(at -> receipts.get(at.toInteger())).toList();
        return receipts.isEmpty()
                ? Future.succeededFuture(new Settled(List.of(), List.of(), false))
                : run(queue, call)
                        .map(reply ->
                                new Settled(named.apply(reply.get("stale")), named.apply(reply.get("unfinished")), reply.isTrue("is_full")));
    }

    /**
     * Puts back what a lease has locked, so that it does not count as stalled. It keeps trying while the locks can last,
     * and until {@code lateAt}, since a lease that got no reply can still run by then.
     */
    private void release(Queue queue, String token, long lateAt) {
        long giveUpAt = Math.max(lateAt, Deadline.now())
                + BullMqDriver.of(queue).lease().toMillis();
        Periodic.whileTrue(vertx, () -> {
            boolean isFinal = Deadline.now() >= lateAt;
            return run(queue, RELEASE.with("token", token))
                    .transform(tried -> (tried.succeeded() && isFinal) || Deadline.now() > giveUpAt
                            ? Future.succeededFuture(false)
                            : vertx.timer(RELEASE_RETRY_MILLIS).map(true));
        });
    }

    /** Should the gateway die first, the job stalls, and whoever takes it then makes the next. */
    private Future<?> advanceSchedulers(Queue queue, Response jobs) {
        return Future.all(jobs.stream()
                .filter(job -> job.get(6) != null)
                .map(job -> advance(queue, job.get(0).toString(), job.get(6)))
                .toList());
    }

    private Future<Void> advance(Queue queue, String jobId, Response scheduler) {
        String id = scheduler.get(0).toString();
        try {
            return new Schedulers(links).advance(queue, id, jobId, Objects.toString(scheduler.get(1), null));
        } catch (InvalidField unreadable) {
            LOG.warn(
                    "The scheduler {} of {} makes no further job: its {}",
                    Texts.loggable(id, 256),
                    queue.name(),
                    unreadable.getMessage());
            count(queue, "schedule_ended", 1);
            return Future.succeededFuture();
        }
    }

    private Future<ScriptReply> run(Queue queue, Script.Call call) {
        BullMqDriver driver = BullMqDriver.of(queue);
        call.key("leases", QueueKeys.leasesKey(queue, arePushes))
                .offer("lease", driver.lease().toMillis())
                .offer("max_stalled", driver.maxStalledCount());
        return links.askApart(queue, call)
                .onSuccess(reply -> new ScriptReply(reply.get("tally"))
                        .forEach((event, times) -> count(queue, event, times.toLong())));
    }

    private void count(Queue queue, String event, long times) {
        metrics.counter(
                        "forebay.worker.jobs",
                        "Jobs of workers over HTTP and of pushes, by what has happened to them",
                        "queue",
                        queue.config().label(),
                        "event",
                        event)
                .increment((double) times);
    }

    /** A lease has many jobs, so their fields go by place. */
    private static LeasedJob jobOf(Response job, String token) {
        String id = job.get(0).toString();
        return new LeasedJob(
                id,
                job.get(1).toString(),
                Json.valueOrString(job.get(2).toBytes()),
                job.get(3).toLong(),
                job.get(4).toInteger(),
                job.get(5).toLong(),
                token + ":" + id,
                job.get(7) == null ? null : ofChildren(job.get(7)));
    }

    private static ObjectNode ofChildren(Response outcomes) {
        ObjectNode json = Json.object();
        if (outcomes.size() == 0) {
            return json.put("childrenTooLarge", true);
        }
        ObjectNode completed = json.putObject("childrenValues");
        ObjectNode failed = json.putObject("ignoredChildrenFailures");
        new ScriptReply(outcomes.get(0))
                .forEach((key, value) -> completed.putRawValue(key, Json.raw(Json.valueOrString(value.toBytes()))));
        new ScriptReply(outcomes.get(1)).forEach((key, reason) -> failed.put(key, reason.toString()));
        return json;
    }
}
