package dev.forebay.redis.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.base.Json;
import dev.forebay.job.Flow;
import dev.forebay.job.JobOptions;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a flow for {@code flow.lua}. Data and options go as text, since Lua's JSON would round their numbers. */
final class FlowRows {
    private record Encoded(String opts, RawValue plan) {}

    private FlowRows() {}

    /** Null if the configuration has changed since the flow's arrival, so that it can no longer go as it was meant to. */
    static byte @Nullable [] of(Flow flow, Queue root, Queues queues) {
        BullMqDriver driver = BullMqDriver.of(root);
        // Only an adoption moves a row to another key, and then its children move with it.
        boolean isAdopted = !root.redisKey().equals(flow.queueKey());
        if (root.clashInFlowOf(root) != null) {
            return null;
        }
        Set<Integer> parents = flow.children().stream().map(Flow.Child::parent).collect(Collectors.toSet());
        // Most children share their options.
        Map<JobOptions, Encoded> encodings = new HashMap<>();
        ObjectNode json = Json.object().put("data", new String(flow.data(), UTF_8));
        ArrayNode children = json.putArray("children");
        for (Flow.Child child : flow.children()) {
            Queue queue = queues.find(child.queue());
            if (queue == null
                    || !queue.has(Feature.FLOWS)
                    || queue.clashInFlowOf(root) != null
                    || !(isAdopted || queue.redisKey().equals(child.queueKey()))) {
                return null;
            }
            Encoded encoded = encodings.computeIfAbsent(
                    child.options(),
                    options -> new Encoded(driver.storedOptions(options), new RawValue(driver.plan(options))));
            ObjectNode row = children.addObject()
                    .put("parent", child.parent())
                    .put("base", driver.scriptKey(queue))
                    .put("id", child.id())
                    .put("name", child.name())
                    .put("data", new String(child.data(), UTF_8))
                    .put("opts", encoded.opts())
                    .putRawValue("plan", encoded.plan())
                    .put("is_parent", parents.contains(children.size()))
                    .put("has_chosen_id", child.options().jobId() != null);
            ObjectNode link = row.putObject("link");
            child.options().onFailure().forEach(option -> link.put(BullMqDriver.shortName(option), true));
        }
        return Json.bytes(json);
    }
}
