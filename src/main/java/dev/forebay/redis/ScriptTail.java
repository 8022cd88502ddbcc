package dev.forebay.redis;

import dev.forebay.job.TailedJob;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisLink;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Follows a durable queue with its type's {@code tail.lua}. */
final class ScriptTail implements QueueTail {
    private final Queue queue;
    private final int latest;

    /** Only the script understands it. */
    private byte[] position = {};

    ScriptTail(Queue queue, int latest) {
        this.queue = queue;
        this.latest = latest;
    }

    @Override
    public Future<Page> read(RedisLink link, long timeoutMillis) {
        DurableDriver driver = DurableDriver.of(queue);
        Script.Call call = driver.scripts().tail().with("position", position).with("latest", latest);
        return link.call(timeoutMillis, QueueKeys.withQueue(call, queue)::run)
                .map(ScriptReply::new)
                .map(reply -> {
                    position = reply.get("position").toBytes();
                    return new Page(
                            reply.records("jobs", job -> driver.tailed(jobOf(job))),
                            reply.isTrue("missed"),
                            reply.isTrue("more"));
                });
    }

    private static TailedJob jobOf(ScriptReply job) {
        return new TailedJob(
                job.text("id"),
                job.text("name"),
                numberOrZero(job.text("entry").split("-", 2)[0]),
                numberOrZero(job.textOrNull("priority")),
                numberOrZero(job.textOrNull("delay")),
                job.isTrue("data") ? job.get("data").toBytes() : null);
    }

    /** Other programs write these fields too, and a delay may have a fraction. */
    private static long numberOrZero(@Nullable String text) {
        return text != null && text.matches("[0-9]{1,18}(\\.[0-9]+)?") ? (long) Double.parseDouble(text) : 0;
    }
}
