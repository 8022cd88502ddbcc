package dev.forebay.manage;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.yaml.Rate;
import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueSlots;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and sets the limits of a queue's groups, as {@link GroupStore} describes. */
public record GroupManager(GroupStore quick, GroupStore slow, RedisLinks links) {
    public Future<GroupStore.Summary> summarize(Queue queue, int most) {
        return StoreFailures.ofOutbox(slow.summarize(queue, most));
    }

    public Future<GroupStore.Limit> limitOf(Queue queue, String group) {
        return StoreFailures.ofOutbox(quick.read(queue, group));
    }

    /** Asks Redis, since the outbox may not have heard of the latest end. */
    public Future<GroupSlots> slotsOf(Queue queue, String group) {
        return StoreFailures.ofRedis(new QueueSlots(links, queue).check(List.of(group)))
                .map(found -> found.get(0));
    }

    public Future<GroupStore.Limit> setRate(Queue queue, String group, @Nullable Rate rate) {
        return changed(queue, group, quick.setRate(queue, group, rate));
    }

    public Future<GroupStore.Limit> setConcurrency(Queue queue, String group, @Nullable Integer concurrency) {
        return changed(queue, group, quick.setConcurrency(queue, group, concurrency));
    }

    public Future<GroupStore.Limit> hold(Queue queue, String group, Duration duration) {
        return changed(queue, group, quick.hold(queue, group, duration));
    }

    /** Ends a hold for a time, and one by a failed job. The drain hears of the latter from Redis. */
    public Future<GroupStore.Limit> endHold(Queue queue, String group) {
        boolean mayHaveFailed =
                requireNonNull(queue.config().release().groups()).of(group).holdsOnFailure();
        return hold(queue, group, Duration.ZERO)
                .compose(limit -> mayHaveFailed
                        ? StoreFailures.ofRedis(new QueueSlots(links, queue).endHold(group))
                                .map(limit)
                        : Future.succeededFuture(limit));
    }

    private Future<GroupStore.Limit> changed(Queue queue, String group, Future<Void> change) {
        return StoreFailures.ofOutbox(change).compose(done -> limitOf(queue, group));
    }
}
