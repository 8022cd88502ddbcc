package dev.forebay.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job's options under BullMQ's names, already validated. */
public final class JobOptions {
    public static final JobOptions NONE = new JobOptions(Json.object());

    /** As JSON. Options are read into a tree, which is many times the size of its text. */
    public static final int MAX_SIZE = 4096;

    public static final int MAX_GROUP_LENGTH = 256;

    /** The group of the jobs that name none. The schema and the scripts know it too. */
    public static final String DEFAULT_GROUP = "default";

    /** A timestamp and a delay of this size still add up to a date that both outboxes can store. */
    static final long MAX_MILLIS = Duration.ofDays(365_000).toMillis();

    private static final List<String> ON_FAILURE = List.of(
            "failParentOnFailure", "continueParentOnFailure", "ignoreDependencyOnFailure", "removeDependencyOnFailure");

    private final ObjectNode values;
    private final String json;

    private JobOptions(ObjectNode values) {
        this.values = values;
        this.json = values.isEmpty() ? "{}" : new String(Json.bytes(values), StandardCharsets.UTF_8);
    }

    /** Validates options from a request or the configuration, and throws {@link InvalidField} at the first fault. */
    public static JobOptions parse(JsonNode given) {
        return new JobOptions(OptionRules.check(given));
    }

    /** Reads back what {@link #json} wrote. A stored job was accepted once, so it is not judged again. */
    public static JobOptions restore(String json) {
        return Json.tree(json) instanceof ObjectNode values ? new JobOptions(values) : NONE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JobOptions options && json.equals(options.json);
    }

    @Override
    public int hashCode() {
        return json.hashCode();
    }

    /** These options, with the defaults filling in what they leave out. */
    public JobOptions over(JobOptions defaults) {
        if (values.isEmpty() || defaults.values.isEmpty()) {
            return values.isEmpty() ? defaults : this;
        }
        ObjectNode merged = defaults.toTree();
        merged.setAll(values);
        return new JobOptions(merged);
    }

    public JobOptions only(Predicate<String> kept) {
        if (values.isEmpty()) {
            return this;
        }
        List<String> names = names().stream().filter(kept).toList();
        return names.size() == values.size() ? this : new JobOptions(toTree().retain(names));
    }

    public List<String> names() {
        return values.propertyStream().map(Map.Entry::getKey).toList();
    }

    public @Nullable String jobId() {
        return values.path("jobId").textValue();
    }

    /**
     * The whole milliseconds to wait: never fewer than were given, up to a thousand years. A negative delay is 0. So is
     * a flow's, which begins only once its children have finished.
     */
    public long delay() {
        return isFlow()
                ? 0
                : Math.max(0, Math.min((long) Math.ceil(values.path("delay").asDouble()), MAX_MILLIS));
    }

    /** Lower runs first, and 0 is none. */
    public int priority() {
        return values.path("priority").asInt();
    }

    public String group() {
        return values.path("group").path("id").asText(DEFAULT_GROUP);
    }

    /** Its place within its group: lower goes first. */
    public int groupPriority() {
        return values.path("group").path("priority").asInt();
    }

    public boolean isDeduplicated() {
        return values.path("deduplication").isObject();
    }

    /** For a stream's dead letter, which only the consumer group that failed on it must get again. */
    public static JobOptions ofDeadLetter(String consumerGroup, int priority) {
        return new JobOptions(Json.object().put("consumerGroup", consumerGroup).put("priority", priority));
    }

    public @Nullable String consumerGroup() {
        return values.path("consumerGroup").textValue();
    }

    JobOptions ofFlow(int children, @Nullable Duration maxAge) {
        ObjectNode marked = toTree();
        ObjectNode flow = marked.putObject("flow").put("children", children);
        if (maxAge != null) {
            flow.put("maxAge", maxAge.toMillis());
        }
        return new JobOptions(marked);
    }

    /** Whether the job's data is a {@link Flow}. */
    public boolean isFlow() {
        return values.has("flow");
    }

    /** The options that are set, of those that say what the job's failure means for its parent. */
    public List<String> onFailure() {
        return ON_FAILURE.stream().filter(name -> values.path(name).asBoolean()).toList();
    }

    /** How many jobs a flow has besides its root. */
    public int children() {
        return values.path("flow").path("children").asInt();
    }

    /** In milliseconds, for a flow with a child whose queue has a {@code maxAge}; otherwise 0. */
    public long maxAgeOfChildren() {
        return values.path("flow").path("maxAge").asLong();
    }

    /** When the job counts as created, in epoch milliseconds. As in BullMQ, 0 is no timestamp. */
    public long timestampOr(long arrivedAt) {
        long given = values.path("timestamp").asLong();
        return given == 0 ? arrivedAt : given;
    }

    /** The most bytes that the data may have, or 0 for any number. */
    public long sizeLimit() {
        return values.path("sizeLimit").asLong();
    }

    /** These options with a trace context, unless they have one already or ask for none. */
    public JobOptions traced(String metadata) {
        JsonNode telemetry = values.path("telemetry");
        if (telemetry.has("metadata") || telemetry.path("omitContext").asBoolean()) {
            return this;
        }
        ObjectNode traced = toTree();
        traced.withObjectProperty("telemetry").put("metadata", metadata);
        return new JobOptions(traced);
    }

    /** These options, so that neither they nor a worker's own remove the job once it has failed. */
    public JobOptions keptOnFailure() {
        return new JobOptions(toTree().put("removeOnFail", false));
    }

    public String json() {
        return json;
    }

    public ObjectNode toTree() {
        return values.deepCopy();
    }
}
