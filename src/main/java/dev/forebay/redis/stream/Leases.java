package dev.forebay.redis.stream;

import dev.forebay.base.Labelled;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueScript;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands a stream's events to a consumer group, and takes its answers. */
public final class Leases {
    public static final Pattern RECEIPT = Pattern.compile("(0|[1-9]\\d{0,9}):[mr]:\\d{1,20}-\\d{1,20}:\\d{1,9}");

    /** What a consumer says of its lease. */
    public enum Verdict implements Labelled {
        ACK,
        NACK,
        GIVE_UP,
        EXTEND
    }

    /** A lease ends with the event that passes this. */
    private static final int MOST_BYTES = 1 << 20;

    private static final QueueScript LEASE = ConsumerGroups.GROUP.and("memory", "stream/deliveries", "stream/lease");
    private static final QueueScript SETTLE = ConsumerGroups.GROUP.and("stream/deliveries", "stream/settle");

    private final RedisLinks links;
    private final Metrics metrics;

    public Leases(RedisLinks links, Metrics metrics) {
        this.links = links;
        this.metrics = metrics;
    }

    /** A group that is not there starts at the beginning. */
    public Future<List<DeliveredEvent>> take(Queue queue, String group, int most) {
        links.nodes().noteUseOf(queue);
        return LEASE.call(links, queue, group, most, MOST_BYTES)
                .map(reply ->
                        counted(queue, reply).map(ConsumerGroups::deliveredOf).toList());
    }

    /** Gives the receipts that no longer hold a lease. Without a delay, a nack backs off as configured. */
    public Future<List<String>> settle(
            Queue queue, String group, Verdict verdict, List<String> receipts, String error, @Nullable Duration delay) {
        Stream<Object> options = Stream.of(
                group,
                verdict.label(),
                error,
                delay == null ? "" : delay.toMillis(),
                ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE));
        return SETTLE.call(
                        links, queue, Stream.concat(options, receipts.stream()).toArray())
                .map(reply -> counted(queue, reply).map(Response::toString).toList());
    }

    private Stream<Response> counted(Queue queue, Response reply) {
        for (Response count : reply.get(1)) {
            metrics.of(queue.config())
                    .count(
                            QueueMetrics.StreamEvent.valueOf(
                                    count.get(0).toString().toUpperCase(Locale.ROOT)),
                            count.get(1).toLong());
        }
        return reply.get(0).stream();
    }
}
