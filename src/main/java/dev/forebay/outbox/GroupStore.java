package dev.forebay.outbox;

import dev.forebay.config.yaml.Rate;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The limits and holds of a queue's groups, which all gateways share. */
public interface GroupStore {
    record Limit(@Nullable Rate rate, @Nullable Instant heldUntil) {}

    /** A group is {@code limited} while it is held, or has used up its rate. */
    record Size(String group, long pending, boolean limited) {}

    /** Counts the groups with pending rows. {@code largest} also has the largest of those that are limited. */
    record Summary(long groups, long limited, List<Size> largest) {
        public static final Summary NONE = new Summary(0, 0, List.of());
    }

    Future<Limit> read(Queue queue, String group);

    /** Without a rate, the configuration's applies again. */
    Future<Void> setRate(Queue queue, String group, @Nullable Rate rate);

    /** Keeps the group's rows waiting. It never shortens an earlier hold, but a duration of zero ends it. */
    Future<Void> hold(Queue queue, String group, Duration duration);

    /** Gives the {@code most} largest groups, and takes time in proportion to the backlog. */
    Future<Summary> summarize(Queue queue, int most);

    /** Deletes what no longer limits any group, and prepares the order of the backlogs that stand still. */
    Future<Void> sweep();
}
