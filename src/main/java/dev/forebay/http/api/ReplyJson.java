package dev.forebay.http.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.ConsumerGroup;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Split;
import dev.forebay.redis.bullmq.BullMqDriver;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parts of replies that several endpoints have in common. */
public final class ReplyJson {
    private ReplyJson() {}

    public static ObjectNode of(GroupStore.Summary summary) {
        ObjectNode json = Json.object()
                .put("count", summary.groups())
                .put("limited", summary.limited())
                .put("failed", summary.failed());
        ArrayNode largest = json.putArray("largest");
        for (GroupStore.Size size : summary.largest()) {
            ObjectNode group = largest.addObject()
                    .put("id", size.slots().group())
                    .put("deferred", size.pending())
                    .put("limited", size.waitsFor().isLimit());
            addSlots(group, size.slots(), size.concurrency(), size.waitsFor());
        }
        return json;
    }

    /** Nothing counts the unfinished jobs of a group without a concurrency. */
    public static ObjectNode addSlots(
            ObjectNode group, GroupSlots slots, @Nullable Integer concurrency, GroupStore.@Nullable Wait wait) {
        return group.put("concurrency", concurrency)
                .put("unfinished", concurrency == null ? null : Integer.valueOf(slots.unfinished()))
                .put("waitsFor", wait == null ? null : wait.label())
                .put("job", concurrency == null ? null : slots.jobId());
    }

    public static ObjectNode of(ConsumerGroup group) {
        return Json.object()
                .put("name", group.name())
                .put("lag", group.lag())
                .put("lagExact", group.isLagExact())
                .put("lagSeconds", group.lagMillis() / 1000.0)
                .put("leased", group.leased())
                .put("unacknowledgedSeconds", group.unacknowledgedMillis() / 1000.0)
                .put("retrying", group.retrying())
                .put("deadLetters", group.deadLetters());
    }

    public static ObjectNode of(DeliveredEvent event) {
        return Json.object()
                .put("id", event.id())
                .put("name", event.name())
                .putRawValue("data", Json.raw(event.data()))
                .put("timestamp", event.timestamp())
                .put("priority", event.priority());
    }

    public static ObjectNode of(Split split) {
        Queue temporary = BullMqDriver.temporaryQueueOf(split);
        Split.Owner owner = split.owner();
        ObjectNode json = Json.object()
                .put("id", split.id())
                .put("queue", split.queue())
                .put("mirror", split.isMirror())
                .put("owner", owner == null ? null : owner.name())
                .put("ownerPort", owner == null ? null : owner.isClient() ? "public" : "admin")
                .put("temporaryQueue", temporary == null ? null : temporary.redisName())
                .put(
                        "prefix",
                        temporary == null ? null : temporary.config().driver().prefix())
                .put("state", split.isOver() ? "returning" : split.isOpen() ? "open" : "ended")
                .put("leaseSeconds", split.ttlMillis() / 1000.0)
                .put(
                        "returnsInSeconds",
                        split.isOver() ? 0 : (split.ttlLeftMillis() + split.drainTimeoutMillis()) / 1000.0);
        return json.set("filter", Json.tree(split.filter()));
    }

    /** The counts are null if they could not be read. */
    public static ObjectNode of(Split split, @Nullable Map<String, Long> inRedis) {
        return of(split).set("inRedis", Json.MAPPER.valueToTree(inRedis));
    }

    public static <T> ArrayNode array(Collection<T> items, Function<T, ObjectNode> describe) {
        return Json.MAPPER.createArrayNode().addAll(items.stream().map(describe).toList());
    }

    /** One page of a list, with the cursor of the next if there is one. */
    public static <T> ObjectNode page(
            String name, List<T> items, Function<T, ObjectNode> describe, @Nullable String next) {
        return Json.object().<ObjectNode>set(name, array(items, describe)).put("next", next);
    }
}
