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
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The events that a consumer group has given up, oldest first. A name of null stands for any. */
public record DeadLetters(RedisLinks links) {
    public static final String FIRST_PAGE = "0";

    /**
     * One page of dead letters.
     *
     * @param next where to go on, or null at the end
     * @param total the group's dead letters of any name
     * @param last the entry of the newest of those
     */
    public record Page(
            List<DeliveredEvent> letters,
            @Nullable String next,
            long total,
            @Nullable String last) {}

    /** The letters after one entry and through another. Without a {@code last}, those that are there now. */
    public record Selection(
            @Nullable String name, String after, @Nullable String last) {
        /** Both entries are included. */
        public static Selection of(@Nullable String name, @Nullable String first, @Nullable String last) {
            return new Selection(name, first == null ? FIRST_PAGE : before(first), last);
        }

        private static String before(String entry) {
            String[] parts = entry.split("-", 2);
            long millis = Long.parseLong(parts[0]);
            long number = Long.parseLong(parts[1]);
            if (number > 0) {
                return millis + "-" + (number - 1);
            }
            return millis == 0 ? FIRST_PAGE : (millis - 1) + "-" + Long.toUnsignedString(-1);
        }
    }

    private static final Script SCRIPT = Script.of("stream/dead-letters");

    public Future<Page> list(Queue queue, String group, @Nullable String name, String after, int limit) {
        return run(queue, group, "list", name, after, "+", limit)
                .map(reply -> new Page(
                        reply.records(
                                "letters", letter -> ConsumerGroups.deliveredOf(letter, letter.textOrNull("error"))),
                        reply.textOrNull("next"),
                        reply.number("total"),
                        reply.textOrNull("newest")));
    }

    /** Each letter starts its attempts again. One that fails again at once is not retried again. */
    public Future<Progress> retry(Queue queue, String group, Selection letters) {
        return change(queue, group, "retry", letters);
    }

    public Future<Progress> discard(Queue queue, String group, Selection letters) {
        return change(queue, group, "discard", letters);
    }

    private Future<Progress> change(Queue queue, String group, String action, Selection letters) {
        String last = Objects.requireNonNullElse(
                letters.last(), Long.toString(links.nodes().of(queue).latestTime()));
        return Progress.<String>of(
                letters.after(),
                after -> run(queue, group, action, letters.name(), after, last, BatchLimits.JOBS)
                        .map(reply -> new Progress.Step<>(reply.texts("ids"), reply.textOrNull("next"))));
    }

    private Future<ScriptReply> run(
            Queue queue, String group, String action, @Nullable String name, String after, String last, int limit) {
        Script.Call call = SCRIPT.with("group", group).with("action", action).with("name", name);
        call.with("after", after).with("last", last).with("limit", limit);
        return links.ask(queue, call);
    }
}
