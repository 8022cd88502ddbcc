package dev.forebay.push;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Units;
import dev.forebay.queue.PushConfig;
import dev.forebay.queue.Queue;
import dev.forebay.redis.Settlement;
import dev.forebay.redis.Settlement.Action;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.worker.LeasedJob;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pushes one queue's jobs, and decides what each answer means for its job and for the others. */
final class Pusher {
    private static final Logger LOG = LoggerFactory.getLogger(Pusher.class);
    private static final Duration WAIT = Duration.ofSeconds(30);
    private static final long FIRST_PROBE_MILLIS = 100;
    private static final long LONGEST_PROBE_MILLIS = 2000;
    private static final long LEASE_RETRY_MILLIS = 250;

    private final PushMeters meters;
    private final Vertx vertx;
    private final Queue queue;
    private final PushConfig config;
    private final JobSource source;
    private final EndpointClient endpoint;
    private final String url;
    private final List<Mac> signers;
    private final HeldLeases leases;
    private final Promise<Void> ended = Promise.promise();
    private volatile PushStatus.State state = PushStatus.State.STARTING;
    private volatile long throttledUntil = Long.MIN_VALUE;
    private volatile @Nullable String fault;
    private final AtomicInteger running = new AtomicInteger();
    private boolean isTaking;
    private boolean isStopping;

    Pusher(Vertx vertx, Queue queue, JobSource source, PushMeters meters) {
        this.vertx = vertx;
        this.queue = queue;
        this.config = requireNonNull(queue.config().push());
        this.source = source;
        this.meters = meters;
        this.url = URI.create(config.url().value()).toASCIIString();
        this.endpoint = new EndpointClient(vertx, url, config.timeout(), config.concurrency());
        this.signers = Outgoing.signersOf(config.secrets());
        this.leases = new HeldLeases(vertx, source, this::takeMore);
    }

    void start() {
        probe(FIRST_PROBE_MILLIS);
    }

    /** Takes no further job, and completes once those that it has are settled. */
    Future<Void> stop() {
        isStopping = true;
        takeMore();
        return ended.future();
    }

    /** Puts back the jobs that the endpoint is still working on. */
    void abandon() {
        leases.releaseAll();
    }

    /** Safe on any thread. */
    PushStatus status() {
        boolean isThrottled = state == PushStatus.State.PUSHING && Deadline.now() < throttledUntil;
        return meters.status(
                queue.name(), config, isThrottled ? PushStatus.State.THROTTLED : state, fault, running.get());
    }

    private boolean isHalted() {
        return isStopping
                || state == PushStatus.State.STARTING
                || state == PushStatus.State.UNREACHABLE
                || Deadline.now() < throttledUntil;
    }

    private void takeMore() {
        int free = config.concurrency() - leases.size();
        if (isStopping && !isTaking && leases.size() == 0 && ended.tryComplete()) {
            leases.close();
            endpoint.close();
        } else if (!isTaking && !isHalted() && free > 0) {
            isTaking = true;
            // Only an answer shows that Redis is back.
            Duration wait = state == PushStatus.State.WAITING_FOR_REDIS ? Duration.ZERO : WAIT;
            source.take(free, wait, this::isHalted).transform(this::took).onComplete(over -> {
                isTaking = false;
                takeMore();
            });
        }
    }

    private Future<?> took(AsyncResult<List<LeasedJob>> taken) {
        if (state == PushStatus.State.PUSHING || state == PushStatus.State.WAITING_FOR_REDIS) {
            state = taken.failed() ? PushStatus.State.WAITING_FOR_REDIS : PushStatus.State.PUSHING;
            fault = taken.failed() ? RedisFault.describe(taken.cause()) : null;
        }
        if (taken.failed()) {
            return vertx.timer(LEASE_RETRY_MILLIS);
        }
        taken.result().forEach(this::push);
        return Future.succeededFuture();
    }

    private void push(LeasedJob job) {
        List<String> receipt = List.of(job.receipt());
        leases.add(job.receipt());
        if (isHalted()) {
            leases.answer(Settlement.of(receipt, Action.RELEASE));
            return;
        }
        long startedAt = System.nanoTime();
        running.incrementAndGet();
        endpoint.send(Outgoing.ofPush(url, queue, job, signers)).onSuccess(answer -> {
            running.decrementAndGet();
            if (!(answer instanceof Answer.Unreachable)) {
                meters.took(System.nanoTime() - startedAt);
            }
            judge(receipt, answer).onSuccess(leases::answer);
        });
    }

    private Future<Settlement> judge(List<String> receipt, Answer answer) {
        if (answer instanceof Answer.Reply reply) {
            return Future.succeededFuture(judge(receipt, reply));
        } else if (answer instanceof Answer.Unreachable unreachable) {
            lose(unreachable.cause());
            return Future.succeededFuture(Settlement.of(receipt, Action.RELEASE));
        } else if (answer instanceof Answer.Broken broken) {
            // An endpoint that has died with the job is a worker that has died, and one that lives has failed it.
            return endpoint.probe().map(cause -> {
                String error = "The connection to the endpoint ended without a reply";
                if (cause == null) {
                    return failure(receipt, error, ": " + Texts.mend(broken.cause(), Answer.QUOTED_BYTES));
                }
                lose(cause);
                return new Settlement(receipt, Action.STALL, Settlement.NO_VALUE, error, null);
            });
        }
        return Future.succeededFuture(
                failure(receipt, "The endpoint did not answer within " + Units.describe(config.timeout()), ""));
    }

    private Settlement judge(List<String> receipt, Answer.Reply reply) {
        String answered = "The endpoint answered " + reply.status();
        if (reply.isSuccess()) {
            meters.count(PushMeters.Result.COMPLETED, null);
            String note = "The endpoint's reply was over " + Units.describeBytes(EndpointClient.MOST_REPLY_BYTES)
                    + ", so it is not kept";
            return new Settlement(receipt, Action.ACK, reply.result(), reply.isCut() ? note : "", null);
        } else if (reply.status() == 429 || reply.status() == 503) {
            Duration pause = RetryAfter.of(reply.retryAfter(), Instant.now());
            throttledUntil = Math.max(throttledUntil, Deadline.now() + pause.toMillis());
            vertx.setTimer(pause.toMillis() + 1, timer -> takeMore());
            meters.count(PushMeters.Result.THROTTLED, answered);
            // The job goes behind the others, so one that is always refused cannot keep them all waiting.
            return new Settlement(receipt, Action.RELEASE, Settlement.NO_VALUE, "", pause);
        }
        return failure(receipt, answered, reply.quote());
    }

    /** The quote may be a payload, so only the job keeps it. */
    private Settlement failure(List<String> receipt, String error, String quote) {
        meters.count(PushMeters.Result.FAILED, error);
        return new Settlement(receipt, Action.NACK, Settlement.NO_VALUE, error + quote, null);
    }

    private void lose(String cause) {
        meters.count(PushMeters.Result.UNREACHABLE, "The endpoint could not be reached: " + cause);
        if (state != PushStatus.State.UNREACHABLE) {
            pause(cause, FIRST_PROBE_MILLIS);
        }
    }

    private void pause(String cause, long probeIn) {
        if (state != PushStatus.State.UNREACHABLE) {
            LOG.warn("The pushes of {} pause, since {} cannot be reached: {}", queue.name(), config.origin(), cause);
        }
        fault = cause;
        state = PushStatus.State.UNREACHABLE;
        vertx.setTimer(probeIn, timer -> probe(Math.min(2 * probeIn, LONGEST_PROBE_MILLIS)));
    }

    private void probe(long nextIn) {
        if (isStopping) {
            return;
        }
        endpoint.probe().onSuccess(cause -> {
            if (cause != null) {
                pause(cause, nextIn);
                return;
            }
            if (state == PushStatus.State.UNREACHABLE) {
                LOG.info("The pushes of {} go on", queue.name());
            }
            fault = null;
            state = PushStatus.State.PUSHING;
            takeMore();
        });
    }
}
