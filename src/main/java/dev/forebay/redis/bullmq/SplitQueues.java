package dev.forebay.redis.bullmq;

import dev.forebay.job.Split;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.QueueScript;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;

/** Empties a split's temporary queue into the queue that it came from. Any number of gateways may do so at once. */
public final class SplitQueues {
    /** How many unfinished jobs a call has returned, and whether to call again. */
    public record Step(long returned, boolean more) {}

    private static final QueueScript RETURN = BullMqDriver.BASE.and("bullmq/return-split");

    private final RedisLinks links;

    public SplitQueues(RedisLinks links) {
        this.links = links;
    }

    public Future<Step> giveBack(Queue queue, Split split) {
        return RETURN.write(links, queue, split.id(), BatchLimits.JOBS)
                .map(reply -> new Step(reply.get(0).toLong(), reply.get(1).toInteger() == 1));
    }
}
