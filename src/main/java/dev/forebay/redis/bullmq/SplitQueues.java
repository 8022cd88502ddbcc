package dev.forebay.redis.bullmq;

import dev.forebay.job.Split;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;

/** Empties a split's temporary queue into the queue that it came from. Any number of gateways may do so at once. */
public final class SplitQueues {
    /** How many unfinished jobs a call has returned, and whether to call again. */
    public record Step(long returned, boolean more) {}

    private static final Script RETURN = Script.of("bullmq/return-split");

    private final RedisLinks links;

    public SplitQueues(RedisLinks links) {
        this.links = links;
    }

    public Future<Step> giveBack(Queue queue, Split split) {
        return links.runAndWait(queue, RETURN.with("split", split.id()).with("limit", BatchLimits.JOBS))
                .map(ScriptReply::new)
                .map(reply -> new Step(reply.number("returned"), reply.isTrue("has_more")));
    }
}
