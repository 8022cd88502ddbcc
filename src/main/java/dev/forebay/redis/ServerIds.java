package dev.forebay.redis;

import dev.forebay.base.Resources;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads and writes the ids by which outboxes know a Redis. They are data, so its replicas have them too. */
public final class ServerIds {
    /** {@code replay.lua} knows it too. */
    private static final String KEY = "forebay:identity";

    private static final Script IDENTIFY = Script.of(Resources.text(ServerIds.class, "identify.lua"));

    /** The ids that a Redis had at a time on its clock. */
    public record Sighting(List<String> ids, long at) {
        /** For ids that were made up, which any Redis takes on. */
        public static final long NEVER = -1;

        /** For ids that only the outbox remembers. */
        public static final long UNKNOWN = Long.MAX_VALUE;
    }

    private final RedisLinks links;

    public ServerIds(RedisLinks links) {
        this.links = links;
    }

    /** The Redis takes on the {@code expected} ids, unless it has had only others since before they were last seen. */
    public Future<Sighting> identify(Queue queue, Sighting expected) {
        RedisNode node = links.nodes().holding(queue, KEY);
        UnaryOperator<Request> arguments = request -> {
            request.arg(1).arg(KEY).arg(expected.at());
            expected.ids().forEach(request::arg);
            return request;
        };
        return links.call(
                        queue,
                        node,
                        node.config().timeout().toMillis(),
                        connection -> IDENTIFY.run(connection, arguments))
                .map(reply -> new Sighting(
                        reply.get(1).stream().map(Response::toString).toList(),
                        reply.get(0).toLong()))
                // A user that may not have the key knows its Redis by address alone.
                .recover(failure -> RedisFault.of(failure).is("NOPERM")
                        ? Future.succeededFuture(expected)
                        : Future.failedFuture(failure));
    }
}
