package dev.forebay.manage;

import dev.forebay.config.yaml.Rate;
import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads and sets the limits of a queue's groups, as {@link GroupStore} describes. */
public record GroupManager(GroupStore quick, GroupStore slow) {
    public Future<GroupStore.Summary> summarize(Queue queue, int most) {
        return StoreFailures.ofOutbox(slow.summarize(queue, most));
    }

    public Future<GroupStore.Limit> limitOf(Queue queue, String group) {
        return StoreFailures.ofOutbox(quick.read(queue, group));
    }

    public Future<GroupStore.Limit> setRate(Queue queue, String group, @Nullable Rate rate) {
        return StoreFailures.ofOutbox(quick.setRate(queue, group, rate)).compose(set -> limitOf(queue, group));
    }

    public Future<GroupStore.Limit> hold(Queue queue, String group, Duration duration) {
        return StoreFailures.ofOutbox(quick.hold(queue, group, duration)).compose(held -> limitOf(queue, group));
    }
}
