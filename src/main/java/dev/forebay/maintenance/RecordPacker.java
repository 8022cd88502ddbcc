package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.metrics.IdempotencyMetrics;
import dev.forebay.queue.Queue;
import dev.forebay.redis.IdempotencyMemory;
import dev.forebay.redis.IdempotencyMemory.Measurement;
import dev.forebay.redis.IdempotencyMemory.OlderGateways;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures idempotency records and packs them, unless a gateway that could not read them shares their Redis. */
final class RecordPacker {
    private static final Logger LOG = LoggerFactory.getLogger(RecordPacker.class);

    private final Vertx vertx;
    private final IdempotencyMemory memory;
    private final IdempotencyMetrics metrics;
    private final Set<String> serversWithOlderGateways = new HashSet<>();
    private final Set<String> serversThatRefused = new HashSet<>();

    RecordPacker(Vertx vertx, IdempotencyMemory memory, IdempotencyMetrics metrics) {
        this.vertx = vertx;
        this.memory = memory;
        this.metrics = metrics;
    }

    /** Gives whether all is packed that was there and can be. */
    Future<Boolean> pack(Queue queue) {
        return measure(queue).compose(found -> {
            if (!found.shouldPack()) {
                return Future.succeededFuture(true);
            }
            Run run = new Run(queue, found.size().records());
            return Periodic.whileTrue(vertx, run::step)
                    .onFailure(failure -> warnIfRefused(queue, RedisFault.of(failure)))
                    .transform(anyhow -> measure(queue))
                    .map(measured -> run.isDone);
        });
    }

    private void warnIfRefused(Queue queue, RedisFault fault) {
        String server = memory.links().nodes().of(queue).address();
        if (fault.isOfTheQueue() && !fault.isRedirection() && serversThatRefused.add(server)) {
            LOG.warn("Redis {} refuses to pack idempotency records, so they can fill it: {}", server, fault.detail());
        }
    }

    private Future<Measurement> measure(Queue queue) {
        return memory.measure(queue).onSuccess(found -> metrics.observe(queue, found.size()));
    }

    private Future<Boolean> mayPack(Queue queue) {
        String server = memory.links().nodes().of(queue).address();
        return memory.olderGateways(queue).map(older -> {
            if (older == OlderGateways.SOME && serversWithOlderGateways.add(server)) {
                LOG.warn("Idempotency records in Redis {} are not packed while an older release uses it", server);
            } else if (older == OlderGateways.NONE && serversWithOlderGateways.remove(server)) {
                LOG.info("No older release is seen on Redis {} any more: its idempotency records get packed", server);
            }
            return older == OlderGateways.NONE;
        });
    }

    private final class Run {
        private final Queue queue;
        private long stepsLeft;
        private long skipped;
        private boolean isDone;

        /** Records that keep coming must not keep the sweep from other queues. */
        Run(Queue queue, long records) {
            this.queue = queue;
            this.stepsLeft = records / IdempotencyMemory.PACKED_PER_CALL + 10;
        }

        Future<Boolean> step() {
            return mayPack(queue).compose(may -> may ? packPage() : Future.succeededFuture(false));
        }

        private Future<Boolean> packPage() {
            return memory.pack(queue, skipped).map(page -> {
                skipped += page.left();
                isDone = !page.hasMore();
                stepsLeft--;
                return !isDone && stepsLeft > 0;
            });
        }
    }
}
