package dev.forebay.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job with all its descendants. It travels as one job, its root, so it is stored, replayed and deduplicated whole.
 * That job's data is this record as JSON, which outboxes store, so the form never changes.
 *
 * @param queueKey the prefix and the name in Redis that the root's queue had at its arrival
 * @param data the root's own
 * @param children at any depth, each after its parent
 */
@SuppressWarnings("ArrayRecordComponent") // The data is never changed, and too large to copy.
public record Flow(String queueKey, byte[] data, List<Child> children) {
    public static final int MAX_JOBS = 5000;

    /**
     * A job below the root.
     *
     * @param parent 0 for the root, and otherwise its place among the children, from 1
     * @param queueKey as for the root
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Child(
            int parent, String queue, String queueKey, String id, String name, JobOptions options, byte[] data) {}

    public static Flow read(byte[] json) {
        JsonSpan flow = JsonSpan.of(json);
        return new Flow(
                requireNonNull(flow.get("queueKey").text()),
                flow.get("data").bytes(),
                flow.get("children").items().stream().map(Flow::childOf).toList());
    }

    /** Gives the job that it travels as. {@code maxAge} is the shortest of its children's queues, if any has one. */
    public Job under(Job root, @Nullable Duration maxAge) {
        ObjectNode json = Json.object().put("queueKey", queueKey).putRawValue("data", Json.raw(data));
        ArrayNode list = json.putArray("children");
        children.forEach(child -> list.addObject()
                .put("parent", child.parent)
                .put("queue", child.queue)
                .put("queueKey", child.queueKey)
                .put("id", child.id)
                .put("name", child.name)
                .putRawValue("opts", new RawValue(child.options.json()))
                .putRawValue("data", Json.raw(child.data)));
        return root.withOptions(root.options().ofFlow(children.size(), maxAge)).withData(Json.bytes(json));
    }

    private static Child childOf(JsonSpan child) {
        return new Child(
                Integer.parseInt(requireNonNull(child.get("parent").text())),
                requireNonNull(child.get("queue").text()),
                requireNonNull(child.get("queueKey").text()),
                requireNonNull(child.get("id").text()),
                requireNonNull(child.get("name").text()),
                JobOptions.restore(new String(child.get("opts").bytes(), UTF_8)),
                child.get("data").bytes());
    }
}
