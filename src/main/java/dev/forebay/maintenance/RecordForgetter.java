package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.metrics.IdempotencyMetrics;
import dev.forebay.queue.Queue;
import dev.forebay.redis.IdempotencyMemory;
import dev.forebay.redis.IdempotencyMemory.Point;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last resort for a Redis that idempotency records keep from taking jobs: gives up those that are closest to their
 * end, whichever queue has them. It stops once jobs can flow.
 */
final class RecordForgetter {
    private static final Logger LOG = LoggerFactory.getLogger(RecordForgetter.class);

    /** Workers get this long to end a shortage that a burst of jobs has caused. */
    private static final int SWEEPS_OF_PATIENCE = 3;

    /** Percent of the limit below {@code resumeBelow}, since memory in use is never quite still. */
    private static final int MARGIN = 2;

    /** A sample is rough, so each try reaches further, in percent of the shortage. */
    private static final List<Integer> REACH = List.of(100, 110, 125, 150, 175);

    private final Vertx vertx;
    private final IdempotencyMemory memory;
    private final IdempotencyMetrics metrics;
    private final RedisNodes nodes;
    private final Map<RedisNode, Integer> sweepsCrowded = new HashMap<>();

    RecordForgetter(Vertx vertx, IdempotencyMemory memory, IdempotencyMetrics metrics) {
        this.vertx = vertx;
        this.memory = memory;
        this.metrics = metrics;
        this.nodes = memory.links().nodes();
    }

    /** Leaves alone the servers on which packing has yet to free what it can. */
    Future<Void> run(Set<String> stillPacking) {
        List<RedisNode> crowded = nodes.all().stream()
                .filter(node -> !stillPacking.contains(node.address()))
                .filter(node -> isCrowded(node, metrics.ofServer(node.address()).bytes()))
                .toList();
        sweepsCrowded.keySet().retainAll(crowded);
        return Periodic.inTurn(
                vertx,
                crowded,
                node -> sweepsCrowded.merge(node, 1, Integer::sum) < SWEEPS_OF_PATIENCE
                        ? Future.succeededFuture()
                        : new Relief(node).run());
    }

    private static boolean isCrowded(RedisNode node, long recordBytes) {
        Integer share = node.config().forgetAbove();
        long limit = node.memory().limit();
        boolean isShort = limit > 0 && node.fault() == null && node.memory().isSpilling();
        // Where other keys alone keep jobs out, all records would go in vain. Their size may be a quarter more.
        long ofOtherKeys = node.memory().used() - recordBytes * 5 / 4;
        boolean canMakeRoom = ofOtherKeys * 100 < limit * node.config().resumeBelow();
        return isShort && canMakeRoom && share != null && recordBytes * 100 > limit * share;
    }

    /** One attempt to bring a server's memory below {@code resumeBelow}. */
    private final class Relief {
        private final RedisNode node;
        private final long target;
        private final List<Queue> queues;
        private final List<Point> points = new ArrayList<>();
        private long cutoff;
        private long position;
        private long forgotten;
        private boolean hasRoom;

        Relief(RedisNode node) {
            this.node = node;
            target = node.memory().limit() * (node.config().resumeBelow() - MARGIN) / 100;
            queues = metrics.queues().stream()
                    .filter(queue -> nodes.of(queue).address().equals(node.address()))
                    .filter(queue -> queue.config().redis().forgetAbove() != null)
                    .toList();
        }

        Future<Void> run() {
            return Periodic.inTurn(vertx, queues, queue -> memory.sample(queue).onSuccess(points::addAll))
                    .compose(sampled -> {
                        // Another gateway may have made room since the records were measured.
                        if (!isCrowded(
                                node, points.stream().mapToLong(Point::bytes).sum())) {
                            return Future.succeededFuture();
                        }
                        points.sort(Comparator.comparingLong(Point::endsAt));
                        long shortage = node.memory().used() - target;
                        return Periodic.inTurn(vertx, REACH, percent -> forget(shortage * percent / 100));
                    })
                    .onSuccess(done -> report());
        }

        /** Takes the records that end first, until there is room or those of about so many bytes are gone. */
        private Future<Void> forget(long bytes) {
            if (hasRoom) {
                return Future.succeededFuture();
            }
            long sum = 0;
            for (int i = 0; i < points.size() && sum < bytes; i++) {
                sum += points.get(i).bytes();
                cutoff = points.get(i).endsAt();
            }
            return Periodic.inTurn(vertx, queues, queue -> {
                position = 0;
                return Periodic.whileTrue(vertx, () -> forgetPage(queue));
            });
        }

        private Future<Boolean> forgetPage(Queue queue) {
            // Once jobs flow they fill the room again, which is no reason to go on.
            hasRoom |= !node.memory().isSpilling();
            if (hasRoom) {
                return Future.succeededFuture(false);
            }
            return memory.forget(queue, position, cutoff, target).map(page -> {
                if (page.count() > 0) {
                    forgotten += page.count();
                    metrics.forgot(queue, node.address(), page.count());
                    // The next sweep measures it again.
                    nodes.mayHaveReceipts().add(queue);
                }
                hasRoom = page.hasRoom();
                Long next = page.next();
                position = next == null ? 0 : next;
                return next != null;
            });
        }

        private void report() {
            if (forgotten > 0) {
                sweepsCrowded.remove(node);
                LOG.error(
                        "Idempotency records left Redis {} no room for jobs, so {} were forgotten, whose windows end by"
                                + " {}. Their repeats become jobs. Give Redis more memory, or shorten the windows",
                        node.address(),
                        forgotten,
                        Instant.ofEpochMilli(cutoff));
            }
        }
    }
}
