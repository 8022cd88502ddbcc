package dev.forebay.redis.stream;

import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.job.ConsumerGroup;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A stream's consumer groups, and its retention. */
public record ConsumerGroups(RedisLinks links) {
    /** A time later than any event's. A group that starts there gets only new ones. */
    public static final long END = 1L << 52;

    /** What to do with a group. */
    public enum Move implements Labelled {
        CREATE,
        REWIND,
        DELETE
    }

    private static final Script POSITION = Script.of("stream/position");
    private static final Script DESCRIBE = Script.of("stream/describe-groups");
    private static final Script HTTP_GROUPS = Script.of("stream/http-groups");
    private static final Script TRIM = Script.of("stream/trim");

    /** Sorted by name. */
    public Future<List<ConsumerGroup>> list(Queue queue) {
        return links.run(queue, DESCRIBE.call())
                .map(reply -> reply.stream()
                        .map(ScriptReply::new)
                        .map(group -> new ConsumerGroup(
                                group.text("name"),
                                group.number("lag"),
                                group.isTrue("is_lag_whole"),
                                group.number("lag_millis"),
                                group.number("leased"),
                                group.number("unacknowledged_millis"),
                                group.number("retrying"),
                                group.number("dead_letters")))
                        .sorted(Comparator.comparing(ConsumerGroup::name))
                        .toList());
    }

    /** The names of the groups that Forebay serves. Only they have retries and dead letters. */
    public Future<Set<String>> overHttp(Queue queue) {
        return links.run(queue, HTTP_GROUPS.call())
                .map(names -> names.stream().map(Response::toString).collect(Collectors.toSet()));
    }

    /** The group reads on from this epoch millisecond. */
    public Future<Void> move(Queue queue, String group, Move move, long from) {
        links.nodes().streams().used(queue);
        links.nodes().streams().stirred(queue);
        Script.Call call = POSITION.with("group", group).with("action", move.label());
        return links.runAndWait(queue, call.with("from", from)).mapEmpty();
    }

    /** Gives whether the stream exists. */
    public Future<Boolean> trim(Queue queue) {
        boolean isSpilling = links.nodes().of(queue).memory().isSpilling();
        return links.run(queue, TRIM.with("is_short_of_memory", isSpilling)).map(keys -> keys.toInteger() > 0);
    }

    static DeliveredEvent deliveredOf(ScriptReply event, @Nullable String error) {
        String timestamp = event.text("timestamp");
        return new DeliveredEvent(
                event.text("id"),
                event.text("name"),
                Json.valueOrString(event.get("data").toBytes()),
                timestamp.length() > 15 ? 0 : Long.parseLong(timestamp),
                (int) event.number("priority"),
                event.number("attempts"),
                event.text("handle"),
                error);
    }
}
