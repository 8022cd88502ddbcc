package dev.forebay.redis;

import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes the ids by which outboxes know a Redis. They are data, so its replicas have them too. */
public record ServerIds(RedisLinks links) {
    /** {@code replay.lua} names this key too. */
    public static final String KEY = "forebay:identity";

    private static final Script IDENTIFY = Script.of("identify");

    /** The ids that a Redis had at a time on its clock. */
    public record Sighting(List<String> ids, long at) {
        /** For ids that were made up, which any Redis takes on. */
        public static final long NEVER = -1;

        /** For ids that only the outbox remembers. */
        public static final long UNKNOWN = Long.MAX_VALUE;
    }

    /** {@code emptyAt} is when the Redis was last found without any id, or null if it does not say. */
    public record Answer(Sighting sighting, @Nullable Long emptyAt) {}

    /** The Redis takes on the {@code expected} ids, unless it has had only others since before they were last seen. */
    public Future<Answer> identify(Queue queue, Sighting expected) {
        RedisNode node = links.nodes().serverOf(queue, KEY);
        Script.Call call = IDENTIFY.with("last_seen", expected.at()).key("identity", KEY);
        expected.ids().forEach(id -> call.row().column("id", id));
        return links.call(queue, node, node.timeoutMillis(), false, call::run)
                .map(ScriptReply::new)
                .map(reply ->
                        new Answer(new Sighting(reply.texts("ids"), reply.number("now")), reply.number("empty_at")))
                // A user that may not have the key knows its Redis by address alone.
                .recover(failure -> RedisFault.of(failure).is("NOPERM")
                        ? Future.succeededFuture(new Answer(expected, null))
                        : Future.failedFuture(failure));
    }
}
