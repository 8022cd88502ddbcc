package dev.forebay.redis.stream;

import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueScript;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.Comparator;
import java.util.List;

/** A stream's consumer groups, and its retention. */
public final class ConsumerGroups {
    /** Where no event is. A group that starts there gets only new ones. */
    public static final long END = 1L << 52;

    /** What to do with a group. */
    public enum Move implements Labelled {
        CREATE,
        REWIND,
        DELETE
    }

    /** {@code lag} counts the events that it has yet to read, and {@code lagMillis} is the age in Redis of the oldest. */
    public record Summary(String name, long lag, long leased, long retrying, long deadLetters, long lagMillis) {}

    static final QueueScript GROUP = StreamDriver.BASE.and("stream/group").asChange();
    private static final QueueScript POSITION = GROUP.and("stream/position");
    private static final QueueScript DESCRIBE = StreamDriver.BASE.and("stream/describe-groups");
    private static final QueueScript TRIM =
            StreamDriver.BASE.and("stream/retention", "stream/trim").asChange();

    private final RedisLinks links;

    public ConsumerGroups(RedisLinks links) {
        this.links = links;
    }

    /** By name. */
    public Future<List<Summary>> list(Queue queue) {
        return DESCRIBE.call(links, queue)
                .map(reply -> reply.stream()
                        .map(group -> new Summary(
                                group.get(0).toString(),
                                group.get(1).toLong(),
                                group.get(2).toLong(),
                                group.get(3).toLong(),
                                group.get(4).toLong(),
                                group.get(5).toLong()))
                        .sorted(Comparator.comparing(Summary::name))
                        .toList());
    }

    /** The group reads on from this epoch millisecond. */
    public Future<Void> move(Queue queue, String group, Move move, long from) {
        links.nodes().noteUseOf(queue);
        return POSITION.write(links, queue, group, move.label(), from).mapEmpty();
    }

    /** Gives whether the stream exists. */
    public Future<Boolean> trim(Queue queue) {
        return TRIM.call(links, queue, links.nodes().of(queue).memory().isSpilling())
                .map(keys -> keys.toInteger() > 0);
    }

    static DeliveredEvent deliveredOf(Response event) {
        String timestamp = event.get(3).toString();
        return new DeliveredEvent(
                event.get(0).toString(),
                event.get(1).toString(),
                Json.valueOrString(event.get(2).toBytes()),
                timestamp.length() > 15 ? 0 : Long.parseLong(timestamp),
                event.get(4).toInteger(),
                event.get(5).toLong(),
                event.get(6).toString(),
                event.size() > 7 ? event.get(7).toString() : null);
    }
}
