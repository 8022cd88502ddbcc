package dev.forebay.redis.stream;

import dev.forebay.base.Progress;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events that a consumer group has given up, oldest first. A name of null stands for any. */
public record DeadLetters(RedisLinks links) {
    public static final String FIRST_PAGE = "0";

    /** {@code next} is where to go on, or null at the end. */
    public record Page(
            List<DeliveredEvent> letters, @Nullable String next) {}

    private static final Script SCRIPT = Script.of("stream/dead-letters");

    public Future<Page> list(Queue queue, String group, @Nullable String name, String after, int limit) {
        return run(queue, group, "list", name, after, "+", limit)
                .map(reply -> new Page(
                        reply.records(
                                "letters", letter -> ConsumerGroups.deliveredOf(letter, letter.textOrNull("error"))),
                        reply.textOrNull("next")));
    }

    /** Each letter starts its attempts again. One that fails again at once is not retried again. */
    public Future<Progress> retry(Queue queue, String group, @Nullable String name) {
        return change(queue, group, "retry", name, now(queue));
    }

    public Future<Progress> discard(Queue queue, String group, @Nullable String name) {
        return change(queue, group, "discard", name, now(queue));
    }

    public Future<Progress> discardThrough(Queue queue, String group, DeliveredEvent last) {
        return change(queue, group, "discard", null, last.handle());
    }

    private String now(Queue queue) {
        return Long.toString(links.nodes().of(queue).latestTime());
    }

    private Future<Progress> change(Queue queue, String group, String action, @Nullable String name, String last) {
        return Progress.<String>of(
                FIRST_PAGE,
                after -> run(queue, group, action, name, after, last, BatchLimits.JOBS)
                        .map(reply -> new Progress.Step<>(reply.number("count"), reply.textOrNull("next"))));
    }

    private Future<ScriptReply> run(
            Queue queue, String group, String action, @Nullable String name, String after, String last, int limit) {
        Script.Call call = SCRIPT.with("group", group).with("action", action).with("name", name);
        call.with("after", after).with("last", last).with("limit", limit);
        return links.ask(queue, call);
    }
}
