package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import dev.forebay.base.Periodic;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.CommandSender;
import dev.forebay.redis.client.DurabilityWait;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Response;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Asks one server, on connections of its own, for its time, its memory and whether it takes and confirms writes. */
final class RedisProbe {
    private static final long INTERVAL_MILLIS = 200;

    /** A server that is well, and has had no job for a while, is asked less often. */
    private static final long QUIET_INTERVAL_MILLIS = 1000;

    private static final long QUIET_AFTER_MILLIS = 5000;

    private final Vertx vertx;
    private final RedisNode node;
    private final RedisLink link;
    private final Map<WaitConfig, RedisLink> waitLinks = new HashMap<>();
    private final Periodic loop;
    private long leastTimeout = RedisLink.FIRST_TIMEOUT_MILLIS;
    private long quietUntil = Long.MIN_VALUE;

    RedisProbe(Vertx vertx, RedisNode node) {

        this.vertx = vertx;
        this.node = node;
        this.link = new RedisLink(vertx, node.endpoint());
        this.loop = new Periodic(vertx, () -> INTERVAL_MILLIS, this::probe);
    }

    /** Completes after the first answer or failure, and goes on until the node is retired. */
    Future<Void> start() {
        // A server that has died is noticed at once, so that no batch is committed for it meanwhile.
        link.onHangUp(() -> {
            if (node.fault() == null) {
                quietUntil = Long.MIN_VALUE;
                loop.hurry(0);
            }
        });
        return loop.run();
    }

    private Future<?> probe() {
        if (node.isRetired()) {
            loop.stop();
            link.close();
            waitLinks.values().forEach(RedisLink::close);
            return Future.succeededFuture();
        }
        long now = Deadline.now();
        if (now < quietUntil && isQuiet()) {
            return Future.succeededFuture();
        }
        // Intake and the drain keep the same beat, so that the drain commits no batch for a server that intake knows to
        // be down.
        quietUntil = now - Math.floorMod(now, QUIET_INTERVAL_MILLIS) + QUIET_INTERVAL_MILLIS;
        if (node.fault() == null) {
            node.failedWaits().forEach(this::retry);
        }
        long timeout = Math.max(leastTimeout, node.timeoutMillis());
        leastTimeout = 0;
        return link.call(timeout, this::ask).onFailure(failure -> {
            RedisFault fault = RedisFault.of(failure);
            node.failed(fault);
            // The link judges silence itself, and may be part of the way to a distant server.
            if (!fault.is(RedisFault.LATE) && !fault.is(RedisFault.TIMEOUT)) {
                link.close();
            }
        });
    }

    private boolean isQuiet() {
        return node.fault() == null
                && node.failedWaits().isEmpty()
                && !node.memory().isSpilling()
                && node.memory().millisSinceWrite() > QUIET_AFTER_MILLIS;
    }

    private Future<Void> ask(CommandSender connection) {
        long askedAt = Deadline.now();
        Future<Long> time = connection.send(Command.TIME).map(RedisProbe::millisOf);
        Future<Map<String, String>> info = info(connection, "memory").otherwise(Map.of());
        Evictions evictions = node.memory().evictions();
        if (evictions.takeTurnToCount()) {
            info(connection, "stats").onSuccess(evictions::observeTotal);
        }
        // PING succeeds on a replica and on a full server. This is refused as a write is, yet changes nothing.
        Future<Boolean> full = connection
                .send(Command.SET, node.probeKey(), "1", "XX")
                .map(false)
                .recover(failure -> refusal(failure).map(fault -> fault.is("OOM")));
        return Future.all(time, info, full)
                .onSuccess(all -> {
                    node.memory().observe(info.result());
                    node.memory().observeFull(full.result());
                    node.answered(askedAt, time.result());
                })
                .mapEmpty();
    }

    /** Tries a failed wait again, so that no job has to find out when it works. */
    private void retry(WaitConfig wait) {
        RedisLink waitLink = waitLinks.computeIfAbsent(wait, absent -> new RedisLink(vertx, node.endpoint()));
        if (waitLink.callsUnderWay() == 0) {
            waitLink.call(node.timeoutMillis(), connection -> writeAndWait(connection, wait))
                    .onSuccess(confirmed -> {
                        node.waitWorks(wait);
                        waitLink.close();
                    });
        }
    }

    private Future<Void> writeAndWait(CommandSender connection, WaitConfig wait) {
        long deadline = Deadline.now() + node.timeoutMillis();
        Future<Response> write = connection.send(Command.SET, node.probeKey() + ":wait", "1", "PX", 5000);
        return write.compose(
                written -> DurabilityWait.await(connection, wait, deadline),
                // A full server refuses this write, yet the drain must get to settle its rows in doubt there.
                failure -> refusal(failure).mapEmpty());
    }

    /** Why one command was refused. It fails if the fault is that of the whole server. */
    private static Future<RedisFault> refusal(Throwable failure) {
        RedisFault fault = RedisFault.of(failure);
        return fault.isOfTheServer() ? Future.failedFuture(failure) : Future.succeededFuture(fault);
    }

    private static long millisOf(Response time) {
        return time.get(0).toLong() * 1000 + time.get(1).toLong() / 1000;
    }

    private static Future<Map<String, String>> info(CommandSender connection, String section) {
        return connection.send(Command.INFO, section).map(reply -> fields(reply.toString()));
    }

    private static Map<String, String> fields(String info) {
        return info.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, second) -> first));
    }
}
