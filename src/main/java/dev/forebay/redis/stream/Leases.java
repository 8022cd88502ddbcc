package dev.forebay.redis.stream;

import dev.forebay.base.Labelled;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.metrics.QueueMetrics.StreamEvent;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hands a stream's events to a consumer group, and takes its answers. */
public record Leases(RedisLinks links, Metrics metrics) {
    public static final Pattern RECEIPT = Pattern.compile("(0|[1-9]\\d{0,9}):[mr]:\\d{1,20}-\\d{1,20}:\\d{1,9}");

    /** What a consumer says of its lease. */
    public enum Action implements Labelled {
        ACK,
        NACK,
        GIVE_UP,
        EXTEND
    }

    /** One call leases no further event once its events have this much data. */
    private static final int MOST_BYTES = 1 << 20;

    private static final Script LEASE = Script.of("stream/lease");
    private static final Script SETTLE = Script.of("stream/settle");

    /** A group that is not there starts at the beginning. */
    public Future<List<DeliveredEvent>> take(Queue queue, String group, int most) {
        links.nodes().noteUseOf(queue);
        return run(queue, LEASE.with("group", group).with("most", most).with("most_bytes", MOST_BYTES))
                .map(reply -> reply.records("events", event -> ConsumerGroups.deliveredOf(event, null)));
    }

    /** Gives the receipts whose lease is over. Without a delay, a nack backs off as configured. */
    public Future<List<String>> settle(
            Queue queue, String group, Action action, List<String> receipts, String error, @Nullable Duration delay) {
        Script.Call call = SETTLE.with("group", group)
                .with("action", action.label())
                .with("error", error)
                .with("delay", delay == null ? "" : delay.toMillis())
                .with("seed", ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE));
        receipts.forEach(receipt -> call.row().column("receipt", receipt));
        return run(queue, call).map(reply -> reply.texts("stale"));
    }

    /** Counts in the metrics what the script has done. */
    private Future<ScriptReply> run(Queue queue, Script.Call call) {
        return links.ask(queue, call).map(reply -> {
            QueueMetrics counters = metrics.of(queue.config());
            ScriptReply tally = new ScriptReply(reply.get("tally"));
            tally.forEach((event, times) ->
                    counters.count(StreamEvent.valueOf(event.toUpperCase(Locale.ROOT)), times.toLong()));
            return reply;
        });
    }
}
