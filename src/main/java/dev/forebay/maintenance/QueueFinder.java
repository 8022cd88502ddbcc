package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import dev.forebay.redis.IdempotencyMemory;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the queues that have idempotency records and that only a pattern names, whoever has written to them. */
final class QueueFinder {
    private static final Logger LOG = LoggerFactory.getLogger(QueueFinder.class);
    private static final int PAGES_PER_SWEEP = 100;
    private static final int SWEEPS_BETWEEN_SCANS = 720;
    private static final int SWEEPS_BETWEEN_SCANS_WHILE_SPILLING = 6;

    private final Vertx vertx;
    private final IdempotencyMemory memory;
    private final Map<RedisNode, Scan> scans = new HashMap<>();

    QueueFinder(Vertx vertx, IdempotencyMemory memory) {
        this.vertx = vertx;
        this.memory = memory;
    }

    /** Goes on with the scan of each server that has a pattern. */
    Future<Void> run(Queues queues, Consumer<Queue> found) {
        List<RedisNode> nodes = memory.links().nodes().all();
        scans.keySet().retainAll(nodes);
        return Periodic.inTurn(
                vertx,
                nodes,
                node -> queues.entries().stream()
                        .filter(entry -> entry.isPattern() && entry.redis().equals(node.config()))
                        .findFirst()
                        .map(pattern -> scans.computeIfAbsent(node, Scan::new).advance(pattern, queues, found))
                        .orElseGet(Future::succeededFuture));
    }

    private final class Scan {
        private final RedisNode node;
        private String cursor = IdempotencyMemory.FIRST_PAGE;
        private int sweepsSinceLast = SWEEPS_BETWEEN_SCANS;
        private int pagesLeft;
        private boolean hasWarned;

        Scan(RedisNode node) {
            this.node = node;
        }

        Future<Void> advance(QueueConfig pattern, Queues queues, Consumer<Queue> found) {
            int pause = node.memory().isSpilling() ? SWEEPS_BETWEEN_SCANS_WHILE_SPILLING : SWEEPS_BETWEEN_SCANS;
            if (cursor.equals(IdempotencyMemory.FIRST_PAGE) && sweepsSinceLast < pause) {
                sweepsSinceLast++;
                return Future.succeededFuture();
            }
            pagesLeft = PAGES_PER_SWEEP;
            Queue any = new Queue(pattern.label(), pattern);
            return Periodic.whileTrue(vertx, () -> nextPage(any, queues, found)).onFailure(this::failed);
        }

        private Future<Boolean> nextPage(Queue any, Queues queues, Consumer<Queue> found) {
            return memory.findQueues(any, node, cursor, queues).map(page -> {
                page.queues().forEach(found);
                cursor = page.next();
                sweepsSinceLast = 0;
                pagesLeft--;
                return pagesLeft > 0 && !cursor.equals(IdempotencyMemory.FIRST_PAGE);
            });
        }

        private void failed(Throwable failure) {
            RedisFault fault = RedisFault.of(failure);
            if (!fault.is("NOPERM") && !fault.is("ERR")) {
                return;
            }
            sweepsSinceLast = 0;
            if (!hasWarned) {
                LOG.warn(
                        "Redis {} refuses SCAN, so the idempotency records of a pattern's queue are counted and swept"
                                + " only once it is written to: {}",
                        node.address(),
                        fault.detail());
            }
            hasWarned = true;
        }
    }
}
