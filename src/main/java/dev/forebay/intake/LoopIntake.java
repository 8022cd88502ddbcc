package dev.forebay.intake;

import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.ReleaseConfig;
import dev.forebay.redis.DirectWriter;
import dev.forebay.redis.PublishingDriver;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands each job to its queue's lane on this event loop. */
final class LoopIntake implements Intake {
    private static final int MAX_WAITING = 100_000;
    private static final long EVICTION_MILLIS = 10_000;

    private record Lines(Line lane, Line siding, Line schedule, QueueMetrics metrics) {
        Line lineFor(@Nullable Outcome verdict) {
            if (verdict == null || verdict.status() == Status.DEFERRED) {
                return verdict != null && verdict.reason() == Reason.SCHEDULED ? schedule : lane;
            }
            return siding;
        }

        boolean areIdle() {
            return lane.isIdle() && siding.isIdle() && schedule.isIdle();
        }
    }

    private final Vertx vertx;
    private final Intakes shared;
    private final RedisLinks redis;
    private final Spiller spiller;
    private final Map<String, Lines> byQueue = new HashMap<>();
    private int waiting;

    LoopIntake(Vertx vertx, Intakes shared, RedisLinks redis, OutboxWriter outbox) {
        this.vertx = vertx;
        this.shared = shared;
        this.redis = redis;
        this.spiller = new Spiller(shared, outbox);
        // A pattern admits any number of queue names.
        vertx.setPeriodic(EVICTION_MILLIS, id -> byQueue.values().removeIf(Lines::areIdle));
    }

    @Override
    public Future<Outcome> submit(Queue queue, Job job) {
        Lines lines = byQueue.computeIfAbsent(queue.name(), absent -> open(queue));
        Arrival arrival =
                new Arrival(job.withSkew(shared.redis.of(queue).skew()), lines.metrics(), queue.has(Feature.DURABLE));
        arrival.verdict = verdictOn(job, queue.config());
        Line line = lines.lineFor(arrival.verdict);
        // Turning the last away at once lets the others through. Otherwise all would wait until part of each array is
        // late.
        if (waiting >= MAX_WAITING || line.isBehindBy(spiller.patience() / 3)) {
            arrival.fail(Reason.OVERLOADED);
        } else {
            line.add(arrival);
        }
        waiting++;
        return arrival.outcome().onComplete(answered -> waiting--);
    }

    /** Null for a job that may go straight to Redis. */
    private @Nullable Outcome verdictOn(Job job, QueueConfig queue) {
        if (job.error() != null) {
            return Outcome.parked(Reason.EXPRESSION_FAILED);
        }
        if (job.data().length > queue.maxJobSize() || job.exceedsSizeLimit()) {
            return Outcome.parked(Reason.JOB_TOO_LARGE);
        }
        if (queue.expiryOf(job) < job.arrivedAt()) {
            return Outcome.EXPIRED;
        }
        // Without the outbox, a job that Redis can take within its limits is better there than refused.
        boolean hasOutbox = shared.outboxHealth.isUp();
        if (queue.holdsBack(job) && (hasOutbox || !queue.type().has(Feature.DELAYS))) {
            return Outcome.deferred(Reason.SCHEDULED);
        }
        ReleaseConfig.Groups groups = queue.release().groups();
        if (groups != null && groups.limitOf(job.options().group()) != null) {
            return Outcome.deferred(Reason.RATE_LIMITED);
        }
        return groups != null && hasOutbox ? Outcome.deferred(Reason.GROUPED) : null;
    }

    private Lines open(Queue queue) {
        if (queue.config().driver() instanceof PublishingDriver driver) {
            Line broadcast = new Broadcast(
                    vertx.getOrCreateContext(), shared, queue, jobs -> driver.publish(redis, queue, jobs));
            return new Lines(broadcast, broadcast, broadcast, shared.metrics.of(queue.config()));
        }
        Siding siding = new Siding(vertx.getOrCreateContext(), queue, spiller, Long.MAX_VALUE);
        Siding schedule = new Siding(
                vertx.getOrCreateContext(), queue, spiller, queue.config().maxBacklog());
        Lane lane = new Lane(vertx, shared, queue, new DirectWriter(redis, queue), spiller, siding::add);
        return new Lines(lane, siding, schedule, shared.metrics.of(queue.config()));
    }
}
