package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.DurabilityWait;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import java.util.HashMap;
import java.util.Map;

/** Tries a server's failed waits again, so that no job has to find out when they work. */
final class WaitProbe {
    private final Vertx vertx;
    private final RedisNode node;
    private final Map<WaitConfig, RedisLink> links = new HashMap<>();

    WaitProbe(Vertx vertx, RedisNode node) {
        this.vertx = vertx;
        this.node = node;
    }

    void retryFailedWaits() {
        for (WaitConfig wait : node.failedWaits()) {
            RedisLink link = links.computeIfAbsent(wait, absent -> new RedisLink(vertx, node.endpoint()));
            if (link.callsUnderWay() == 0) {
                link.call(node.config().timeout().toMillis(), connection -> writeAndWait(connection, wait))
                        .onSuccess(confirmed -> {
                            node.waitWorks(wait);
                            link.close();
                        });
            }
        }
    }

    void close() {
        links.values().forEach(RedisLink::close);
    }

    private Future<Void> writeAndWait(RedisConnection connection, WaitConfig wait) {
        long deadline = Deadline.now() + node.config().timeout().toMillis();
        Request write = Request.cmd(Command.SET)
                .arg(node.probeKey() + ":wait")
                .arg("1")
                .arg("PX")
                .arg(5000);
        return connection
                .send(write)
                .compose(
                        written -> DurabilityWait.await(connection, wait, deadline),
                        // A full server refuses this write, yet the drain must get to settle its doubts there.
                        failure -> RedisFault.of(failure).isOfTheServer()
                                ? Future.failedFuture(failure)
                                : Future.succeededFuture());
    }
}
