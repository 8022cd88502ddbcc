package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import dev.forebay.base.Periodic;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Map;
import java.util.stream.Collectors;

/** Asks one server, on a connection of its own, for its time, its memory and whether it takes writes. */
final class RedisProbe {
    private static final long INTERVAL_MILLIS = 200;

    private final RedisNode node;
    private final RedisLink link;
    private final WaitProbe waits;
    private final Periodic loop;
    private long leastTimeout = RedisLink.FIRST_TIMEOUT_MILLIS;

    RedisProbe(Vertx vertx, RedisNode node) {

        this.node = node;
        this.link = new RedisLink(vertx, node.endpoint());
        this.waits = new WaitProbe(vertx, node);
        this.loop = new Periodic(vertx, () -> INTERVAL_MILLIS, this::probe);
    }

    /** Completes after the first answer or failure, and goes on until the node is retired. */
    Future<Void> start() {
        // A server that has died is noticed at once, so that no batch is committed for it meanwhile.
        link.onHangUp(() -> {
            if (node.fault() == null) {
                loop.hurry(0);
            }
        });
        return loop.run();
    }

    private Future<?> probe() {
        if (node.isRetired()) {
            loop.stop();
            link.close();
            waits.close();
            return Future.succeededFuture();
        }
        if (node.fault() == null) {
            waits.retryFailedWaits();
        }
        long timeout = Math.max(leastTimeout, node.config().timeout().toMillis());
        leastTimeout = 0;
        return link.call(timeout, this::ask).onFailure(failure -> {
            RedisFault fault = RedisFault.of(failure);
            node.failed(fault);
            // The link judges silence itself, and may be part of the way to a distant server.
            if (!fault.is(RedisLink.LATE) && !fault.is(RedisFault.TIMEOUT)) {
                link.close();
            }
        });
    }

    private Future<Void> ask(RedisConnection connection) {
        long askedAt = Deadline.now();
        Future<Response> time = connection.send(Request.cmd(Command.TIME));
        Future<Map<String, String>> info = connection
                .send(Request.cmd(Command.INFO).arg("memory"))
                .map(reply -> fields(reply.toString()))
                .otherwise(Map.of());
        // PING succeeds on a replica and on a full server. This is refused as a write is, yet changes nothing.
        Future<Boolean> full = connection
                .send(Request.cmd(Command.SET).arg(node.probeKey()).arg("1").arg("XX"))
                .map(false)
                .recover(failure -> RedisFault.of(failure).isOfTheServer()
                        ? Future.failedFuture(failure)
                        : Future.succeededFuture(RedisFault.of(failure).is("OOM")));
        return Future.all(time, info, full)
                .onSuccess(all -> {
                    node.memory().observe(info.result());
                    node.memory().observeFull(full.result());
                    node.answered(
                            askedAt,
                            time.result().get(0).toLong() * 1000
                                    + time.result().get(1).toLong() / 1000);
                })
                .mapEmpty();
    }

    private static Map<String, String> fields(String info) {
        return info.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, second) -> first));
    }
}
