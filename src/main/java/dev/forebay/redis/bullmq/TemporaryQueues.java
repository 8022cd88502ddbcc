package dev.forebay.redis.bullmq;

import dev.forebay.queue.Queue;
import dev.forebay.queue.Split;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.QueueCounts;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The queues in which splits have their jobs, and mirrors their copies. */
public record TemporaryQueues(RedisLinks links) {
    /** How many unfinished jobs a call has returned from a split, and whether to call again. */
    public record Emptied(long returned, boolean more) {}

    private static final Script RETURN = Script.of("bullmq/return-split");
    private static final Script DROP = Script.of("bullmq/mirror/close");

    /** Gives null if this gateway cannot count them. */
    public Future<@Nullable Map<String, Long>> count(Split split) {
        Queue temporary = BullMqDriver.temporaryQueueOf(split);
        return temporary == null
                ? Future.succeededFuture()
                : new QueueCounts(links).of(temporary).otherwiseEmpty();
    }

    /** Moves some of a split's jobs back to its queue, or drops a mirror's. Any number of gateways may do so at once. */
    public Future<Emptied> empty(Split split, Queue queue) {
        Script.Call call =
                split.isMirror() ? DROP.with("base", split.keyBeside(queue) + ":") : RETURN.with("split", split.id());
        return links.runAndWait(queue, call.with("limit", BatchLimits.JOBS))
                .map(ScriptReply::new)
                .map(reply -> new Emptied(reply.number("returned"), reply.isTrue("has_more")));
    }
}
