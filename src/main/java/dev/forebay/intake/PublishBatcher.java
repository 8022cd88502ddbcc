package dev.forebay.intake;

import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One channel's messages on one event loop. What cannot be published now is dropped. */
final class PublishBatcher extends Batcher {

    private final Function<List<Job>, Future<List<Outcome>>> publisher;

    PublishBatcher(Context context, Intakes shared, Queue queue, Function<List<Job>, Future<List<Outcome>>> publisher) {
        super(context, shared, queue);

        this.publisher = publisher;
    }

    @Override
    Future<?> advance(Arrival first) {
        RedisNode node = shared.services.redis().of(queue);
        List<Arrival> batch = new ArrayList<>();
        for (Arrival arrival : take(BatchLimits.JOBS, BatchLimits.bytes(node), any -> true)) {
            Reason obstacle = obstacleFor(arrival, node);
            if (obstacle == null) {
                batch.add(arrival);
            } else {
                arrival.fail(obstacle);
            }
        }
        if (batch.isEmpty()) {
            return Future.succeededFuture();
        }
        return publisher.apply(jobsOf(batch)).transform(published -> {
            RedisFault fault = published.failed() ? RedisFault.of(published.cause()) : null;
            shared.queueFaults.observe(queue, fault);
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).answer(fault == null ? published.result().get(i) : Outcome.dropped(fault.reason()));
            }
            return Future.succeededFuture();
        });
    }

    private @Nullable Reason obstacleFor(Arrival arrival, RedisNode node) {
        if (!arrival.isNew()) {
            return arrival.reasonOr(Reason.TOO_OLD);
        }
        if (shared.now() - arrival.arrivedAt > 2 * node.config().timeout().toMillis()) {
            return Reason.OVERLOADED;
        }
        // Only an idempotency key takes memory, so a full Redis still publishes the rest.
        if (arrival.job.key() != null) {
            return node.obstacleFor(queue.config());
        }
        RedisFault fault = node.fault();
        return fault == null ? null : fault.reason();
    }
}
