package dev.forebay.maintenance;

import dev.forebay.base.Intervals;
import dev.forebay.base.Periodic;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.GroupStore.Saved;
import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.GroupsConfig;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.QueueSlots;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the slots that the outbox knows of with the jobs in Redis, a page at a time. That frees those whose job has
 * gone without an event that the drain has read: cleaned, obliterated, finished in a split, or lost with Redis's data.
 */
final class SlotSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(SlotSweeper.class);

    private final Vertx vertx;
    private final QueueRegistry queues;
    private final GroupStore outbox;
    private final RedisLinks links;
    private @Nullable Saved last;
    private int corrected;
    private boolean isBehind;
    private boolean hasSeenAny;

    SlotSweeper(Vertx vertx, QueueRegistry queues, GroupStore outbox, RedisLinks links) {
        this.vertx = vertx;
        this.queues = queues;
        this.outbox = outbox;
        this.links = links;
    }

    /** Short if most of the last page was out of date, so that the next may be too. Long while no group has used a slot. */
    long pauseMillis(Intervals intervals) {
        if (isBehind) {
            return intervals.drainPoll();
        }
        return hasSeenAny || configured().flatMap(GroupsConfig::each).anyMatch(limits -> limits.concurrency() != null)
                ? intervals.housekeeping()
                : intervals.sweep();
    }

    Future<?> run() {
        isBehind = false;
        corrected = 0;
        if (configured().findAny().isEmpty()) {
            return Future.succeededFuture();
        }
        return outbox.slotsAfter(last).compose(page -> {
            List<Saved> groups = page.groups();
            hasSeenAny |= !groups.isEmpty();
            last = page.hasMore() ? groups.get(groups.size() - 1) : null;
            Map<String, List<Saved>> byBacklog = groups.stream()
                    .collect(Collectors.groupingBy(saved -> saved.backlog().key()));
            return Periodic.inTurn(vertx, byBacklog.values(), this::check)
                    .onSuccess(done -> isBehind = page.hasMore() && 2 * corrected > groups.size());
        });
    }

    private Stream<GroupsConfig> configured() {
        return queues.current().entries().stream()
                .flatMap(entry -> Stream.ofNullable(entry.release().groups()));
    }

    private Future<?> check(List<Saved> groups) {
        Queue queue = groups.get(0).backlog().ownQueue();
        if (queue == null) {
            return Future.succeededFuture();
        }
        return new QueueSlots(links, queue)
                .check(groups.stream().map(saved -> saved.slots().group()).toList())
                .compose(found -> correct(groups, found))
                .onFailure(failure ->
                        LOG.debug("The slots of {} were not checked: {}", queue.name(), failure.getMessage()));
    }

    private Future<Void> correct(List<Saved> groups, List<GroupSlots> found) {
        List<Saved> outdated = IntStream.range(0, groups.size())
                .filter(i -> found.get(i).jobId() == null
                        || !found.get(i).equals(groups.get(i).slots()))
                .mapToObj(i -> new Saved(
                        groups.get(i).backlog(), found.get(i), groups.get(i).version()))
                .toList();
        corrected += outdated.size();
        return outdated.isEmpty() ? Future.succeededFuture() : outbox.correctSlots(outdated);
    }
}
