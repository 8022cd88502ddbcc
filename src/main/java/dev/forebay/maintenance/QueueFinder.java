package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import dev.forebay.redis.QueueSearch;
import dev.forebay.redis.RedisLinks;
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

/** Finds the queues that only a pattern names, whoever has written to them, by scanning each server now and then. */
final class QueueFinder {
    private static final Logger LOG = LoggerFactory.getLogger(QueueFinder.class);

    /** Gives the runs to leave out after a scan of a server that took so many pages. */
    interface Rest {
        long runsAfter(RedisNode node, long pages);
    }

    /** What to look for, and at which pace. */
    record Plan(QueueSearch search, int pagesPerRun, Rest rest, String withoutIt) {}

    /** For a run with each sweep: once an hour, or twice a minute while the records may be what fills Redis. */
    static final Plan RECORDS = new Plan(
            QueueSearch.WITH_IDEMPOTENCY_RECORDS,
            100,
            (node, pages) -> node.memory().isSpilling() ? 6 : 720,
            "the idempotency records of a pattern's queue are counted and swept");

    /** For a run a second: from every 10 s in a small Redis, to once an hour in one with many keys. */
    static final Plan STREAMS = new Plan(
            QueueSearch.STREAMS,
            20,
            (node, pages) -> Math.min(10 * pages, 3600),
            "the consumer groups of a pattern's stream are shown");

    private final Vertx vertx;
    private final RedisLinks links;
    private final Plan plan;
    private final Consumer<Queue> found;
    private final Map<RedisNode, Scan> scans = new HashMap<>();

    QueueFinder(Vertx vertx, RedisLinks links, Plan plan, Consumer<Queue> found) {
        this.vertx = vertx;
        this.links = links;
        this.plan = plan;
        this.found = found;
    }

    /** Goes on with the scan of each server that has a pattern. */
    Future<Void> run(Queues queues) {
        List<RedisNode> nodes = links.nodes().all();
        scans.keySet().retainAll(nodes);
        return Periodic.inTurn(
                vertx,
                nodes,
                node -> queues.entries().stream()
                        .filter(entry ->
                                plan.search().covers(entry) && entry.redis().equals(node.config()))
                        .findFirst()
                        .map(pattern -> scans.computeIfAbsent(node, Scan::new).advance(pattern, queues))
                        .orElseGet(Future::succeededFuture));
    }

    private final class Scan {
        private final RedisNode node;
        private String cursor = QueueSearch.FIRST_PAGE;
        private long runsSinceLast = Long.MAX_VALUE;
        private long pages;
        private int pagesLeft;
        private boolean hasWarned;

        Scan(RedisNode node) {
            this.node = node;
        }

        Future<Void> advance(QueueConfig pattern, Queues queues) {
            if (cursor.equals(QueueSearch.FIRST_PAGE)) {
                if (runsSinceLast < plan.rest().runsAfter(node, Math.max(1, pages))) {
                    runsSinceLast++;
                    return Future.succeededFuture();
                }
                pages = 0;
            }
            pagesLeft = plan.pagesPerRun();
            Queue any = new Queue(pattern.label(), pattern);
            return Periodic.whileTrue(vertx, () -> nextPage(any, queues)).onFailure(this::failed);
        }

        private Future<Boolean> nextPage(Queue any, Queues queues) {
            return plan.search().page(links, any, node, cursor, queues).map(page -> {
                page.queues().forEach(found);
                cursor = page.next();
                runsSinceLast = 0;
                pages++;
                pagesLeft--;
                return pagesLeft > 0 && !cursor.equals(QueueSearch.FIRST_PAGE);
            });
        }

        private void failed(Throwable failure) {
            RedisFault fault = RedisFault.of(failure);
            if (!fault.is("NOPERM") && !fault.is("ERR")) {
                return;
            }
            runsSinceLast = 0;
            if (!hasWarned) {
                LOG.warn(
                        "Redis {} refuses SCAN, so {} only once it is written to: {}",
                        node.address(),
                        plan.withoutIt(),
                        fault.detail());
            }
            hasWarned = true;
        }
    }
}
