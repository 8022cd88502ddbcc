package dev.forebay.intake;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.DirectWriter;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One queue's jobs on one event loop, on their way into Redis or behind the backlog. */
final class Lane extends Line {
    private static final long HOLD_CHECK_MILLIS = 3;

    private final Vertx vertx;
    private final Intakes shared;
    private final Queue queue;
    private final DirectWriter redis;
    private final Spiller spiller;
    private final Consumer<Arrival> setAside;

    Lane(Vertx vertx, Intakes shared, Queue queue, DirectWriter redis, Spiller spiller, Consumer<Arrival> setAside) {
        super(vertx.getOrCreateContext());
        this.vertx = vertx;
        this.shared = shared;
        this.queue = queue;
        this.redis = redis;
        this.spiller = spiller;
        this.setAside = setAside;
    }

    @Override
    Future<?> advance(Arrival first) {
        QueueConfig.OutboxMode mode = queue.config().outbox();
        RedisNode node = shared.redis.of(queue);
        Reason obstacle =
                mode == QueueConfig.OutboxMode.ALWAYS ? Reason.OUTBOX_ALWAYS : node.obstacleFor(queue.config());
        if (obstacle != null) {
            return defer(take(Spiller.MAX_ROWS, Spiller.MAX_BYTES, any -> true), obstacle);
        }
        if (first.verdict != null) {
            return defer(take(Spiller.MAX_ROWS, Spiller.MAX_BYTES, next -> next.verdict != null), Reason.BACKLOG);
        }
        // Without an outbox to queue up in, accepting a job matters more than its order.
        boolean keepsOrder = mode == QueueConfig.OutboxMode.FALLBACK && shared.outboxHealth.isUp();
        return switch (keepsOrder
                ? shared.backlogs.route(queue.name(), Deadline.now(), Backlogs.holdFor(node))
                : Backlogs.Route.DIRECT) {
            case DIRECT ->
                writeDirectly(node, take(BatchLimits.JOBS, BatchLimits.bytes(node), next -> next.verdict == null));
            case HOLD -> vertx.timer(HOLD_CHECK_MILLIS);
            case DEFER -> defer(take(Spiller.MAX_ROWS, Spiller.MAX_BYTES, any -> true), Reason.BACKLOG);
        };
    }

    private Future<?> writeDirectly(RedisNode node, List<Arrival> batch) {
        long timeout = node.config().timeout().toMillis();
        long waited = Deadline.now() - batch.get(0).arrivedAt;
        if (waited > spiller.patience()) {
            batch.get(0).fail(Reason.OVERLOADED);
            putBack(batch.subList(1, batch.size()));
            return Future.succeededFuture();
        }
        // Time spent in the line counts, but a well Redis must not be blamed for it.
        long least = timeout / 2 + Math.min(node.roundTrip(), timeout / 4);
        return redis.write(batch.stream().map(arrival -> arrival.job).toList(), Math.max(timeout - waited, least))
                .onSuccess(result -> {
                    if (result instanceof DirectWriter.Confirmed confirmed) {
                        answer(batch, confirmed);
                    } else if (result instanceof DirectWriter.Unconfirmed unconfirmed) {
                        doubt(batch, unconfirmed);
                    }
                });
    }

    private void answer(List<Arrival> batch, DirectWriter.Confirmed write) {
        shared.queueFaults.observe(queue, write.fault());
        List<Arrival> refused = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Arrival arrival = batch.get(i);
            switch (write.placement(i)) {
                case ENQUEUED -> arrival.answer(Outcome.enqueuedAs(write.ownerOf(i)));
                case DUPLICATE, ALREADY_TAKEN -> arrival.answer(Outcome.duplicateOf(write.ownerOf(i)));
                case EXPIRED -> setAside(arrival, Outcome.EXPIRED);
                case WRONG_KEY_TYPE -> setAside(arrival, Outcome.parked(Reason.WRONG_KEY_TYPE));
                case TOO_MANY_PRIORITIES -> setAside(arrival, Outcome.parked(Reason.TOO_MANY_PRIORITIES));
                case HELD -> {
                    arrival.verdict = Outcome.deferred(Reason.QUEUE_FULL);
                    refused.add(arrival);
                }
                case NOT_TAKEN -> {
                    arrival.verdict = Outcome.deferred(write.reason());
                    refused.add(arrival);
                }
            }
        }
        putBack(refused);
    }

    private void setAside(Arrival arrival, Outcome verdict) {
        arrival.verdict = verdict;
        setAside.accept(arrival);
    }

    private void doubt(List<Arrival> batch, DirectWriter.Unconfirmed write) {
        shared.queueFaults.observe(queue, write.fault());
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).verdict = Outcome.deferred(write.fault().reason());
            batch.get(i).doubt = new UnconfirmedWrite(write.token(), i);
        }
        putBack(batch);
    }

    private Future<?> defer(List<Arrival> batch, Reason obstacle) {
        if (queue.config().outbox() == QueueConfig.OutboxMode.NEVER) {
            for (Arrival arrival : batch) {
                arrival.fail(arrival.verdict == null ? obstacle : requireNonNull(arrival.verdict.reason()));
            }
            return Future.succeededFuture();
        }
        return spiller.store(
                        queue, batch, Outcome.deferred(obstacle), queue.config().maxBacklog())
                .onSuccess(this::putBack);
    }
}
