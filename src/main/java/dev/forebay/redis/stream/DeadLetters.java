package dev.forebay.redis.stream;

import dev.forebay.base.Progress;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.QueueScript;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The events that a consumer group has given up, oldest first. A name of null stands for any. */
public final class DeadLetters {
    public static final String FIRST_PAGE = "0";

    /** {@code next} is where to go on, or null at the end. */
    public record Page(
            List<DeliveredEvent> letters, @Nullable String next) {}

    private static final QueueScript SCRIPT = ConsumerGroups.GROUP.and("stream/dead-letters");

    private final RedisLinks links;

    public DeadLetters(RedisLinks links) {
        this.links = links;
    }

    public Future<Page> list(Queue queue, String group, @Nullable String name, String after, int limit) {
        return SCRIPT.call(links, queue, group, "list", Objects.requireNonNullElse(name, ""), after, "+", limit)
                .map(reply -> new Page(
                        reply.get(0).stream().map(ConsumerGroups::deliveredOf).toList(),
                        Objects.toString(reply.get(1), null)));
    }

    /** Each starts its attempts again. One that fails again at once is not retried again. */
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
                after -> SCRIPT.call(
                                links,
                                queue,
                                group,
                                action,
                                Objects.requireNonNullElse(name, ""),
                                after,
                                last,
                                BatchLimits.JOBS)
                        .map(reply ->
                                new Progress.Step<>(reply.get(0).toLong(), Objects.toString(reply.get(1), null))));
    }
}
