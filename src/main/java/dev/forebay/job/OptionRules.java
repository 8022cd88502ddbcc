package dev.forebay.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which options exist, and the values that each takes. */
final class OptionRules {

    private static final long MAX_COUNT = Integer.MAX_VALUE;
    private static final long MAX_MILLIS = Duration.ofDays(365_000).toMillis();
    private static final int MAX_TEXT_LENGTH = 1024;
    private static final List<String> BUILT_IN_BACKOFFS = List.of("fixed", "exponential");

    private static final String SCHEDULE = "a schedule is no single job; create it with BullMQ's upsertJobScheduler";
    private static final String FLOW =
            "a parent may finish while its child waits in the outbox; add flows with BullMQ's FlowProducer";

    /** Options that BullMQ knows and Forebay cannot honour, each with what to do instead. */
    private static final Map<String, String> REFUSED = Map.of(
            "repeat", SCHEDULE,
            "repeatJobKey", SCHEDULE,
            "prevMillis", SCHEDULE,
            "parent", FLOW,
            "failParentOnFailure", FLOW,
            "continueParentOnFailure", FLOW,
            "ignoreDependencyOnFailure", FLOW,
            "removeDependencyOnFailure", FLOW,
            "debounce", "it is the old name of deduplication, which takes the same value");

    /** Returns the value to keep, or throws {@link InvalidField}. */
    private interface Rule {
        JsonNode check(JsonNode value);
    }

    private static final Rule MILLIS = whole(MAX_MILLIS);
    private static final Rule FLAG = value -> {
        require(value.isBoolean(), "must be true or false");
        return value;
    };

    private static final Rule BACKOFF = object(
            Map.of("type", text(OptionRules::typeFlaw), "delay", MILLIS, "jitter", OptionRules::fraction), "type");

    private static final Rule DEDUPLICATION = object(
            Map.ofEntries(
                    Map.entry("id", text(id -> Texts.flaw(id, MAX_TEXT_LENGTH))),
                    Map.entry("ttl", MILLIS),
                    Map.entry("extend", FLAG),
                    Map.entry("replace", FLAG),
                    Map.entry("reschedule", FLAG),
                    Map.entry("keepLastIfActive", FLAG)),
            "id");

    private static final Rule GROUP =
            object(Map.of("id", OptionRules::groupId, "priority", OptionRules::priority), "id");

    private static final Rule TELEMETRY =
            object(Map.of("metadata", text(metadata -> Texts.flaw(metadata, Integer.MAX_VALUE)), "omitContext", FLAG));

    private static final Rule RETENTION =
            object(Map.of("age", whole(MAX_MILLIS / 1000), "count", whole(MAX_COUNT), "limit", whole(MAX_COUNT)));

    private static final Rule OPTIONS = object(Map.ofEntries(
            Map.entry("jobId", text(JobIds::flaw)),
            Map.entry("delay", MILLIS),
            Map.entry("priority", OptionRules::priority),
            Map.entry("group", GROUP),
            Map.entry("lifo", FLAG),
            Map.entry("timestamp", MILLIS),
            Map.entry("keepLogs", whole(MAX_COUNT)),
            Map.entry("sizeLimit", whole(MAX_COUNT)),
            Map.entry("stackTraceLimit", whole(MAX_COUNT)),
            Map.entry("deduplication", DEDUPLICATION),
            Map.entry("telemetry", TELEMETRY),
            Map.entry("attempts", whole(MAX_COUNT)),
            Map.entry("backoff", OptionRules::backoff),
            Map.entry("removeOnComplete", OptionRules::retention),
            Map.entry("removeOnFail", OptionRules::retention)));

    private OptionRules() {}

    static ObjectNode check(JsonNode options) {
        options.forEachEntry((name, value) -> {
            if (REFUSED.containsKey(name) && !value.isNull()) {
                throw new InvalidField(name, "is not supported: " + REFUSED.get(name));
            }
        });
        return (ObjectNode) OPTIONS.check(options);
    }

    /** Each queue checks its own upper limit. */
    private static JsonNode priority(JsonNode value) {
        require(
                value.canConvertToExactIntegral() && value.canConvertToInt() && value.asInt() >= 0,
                "must be a whole number from 0 to 2097151, or for a stream to " + Integer.MAX_VALUE);
        return LongNode.valueOf(value.asLong());
    }

    /** A tenant's id is often a number. */
    private static JsonNode groupId(JsonNode value) {
        return text(id -> Texts.flaw(id, JobOptions.MAX_GROUP_LENGTH))
                .check(value.isIntegralNumber() ? TextNode.valueOf(value.asText()) : value);
    }

    private static JsonNode backoff(JsonNode value) {
        if (value.isNumber()) {
            return Json.object().put("type", "fixed").set("delay", MILLIS.check(value));
        }
        JsonNode checked = BACKOFF.check(value);
        if (!checked.has("delay")
                && BUILT_IN_BACKOFFS.contains(checked.path("type").asText())) {
            throw new InvalidField("delay", "is required");
        }
        return checked;
    }

    /** A worker cannot fail a job whose type it does not know, so a typo must not pass for a strategy of its own. */
    private static @Nullable String typeFlaw(String type) {
        return BUILT_IN_BACKOFFS.contains(type) || type.startsWith("custom")
                ? Texts.flaw(type, MAX_TEXT_LENGTH)
                : "must be fixed or exponential, or start with 'custom' for the worker's own backoffStrategy";
    }

    private static JsonNode retention(JsonNode value) {
        if (value.isObject()) {
            return RETENTION.check(value);
        }
        require(value.isBoolean() || value.isNumber(), "must be true, false, a count or {age, count}");
        return value.isBoolean() ? value : whole(MAX_COUNT).check(value);
    }

    private static Rule whole(long max) {
        return value -> {
            boolean whole = value.canConvertToExactIntegral() && value.canConvertToLong();
            require(whole && value.asLong() >= 0 && value.asLong() <= max, "must be a whole number from 0 to " + max);
            return LongNode.valueOf(value.asLong());
        };
    }

    private static JsonNode fraction(JsonNode value) {
        require(value.isNumber() && value.asDouble() >= 0 && value.asDouble() <= 1, "must be a number from 0 to 1");
        return value;
    }

    private static Rule text(Function<String, @Nullable String> flawOf) {
        return value -> {
            require(value.isTextual(), "must be a string");
            String flaw = flawOf.apply(value.textValue());
            if (flaw != null) {
                throw new InvalidField("", flaw);
            }
            return value;
        };
    }

    /** A null counts as absent, since that is how many languages write an unset field. */
    private static Rule object(Map<String, Rule> fields, String... required) {
        return value -> {
            require(value.isObject(), "must be an object");
            ObjectNode checked = Json.object();
            for (Map.Entry<String, JsonNode> field : value.properties()) {
                if (!field.getValue().isNull()) {
                    checked.set(field.getKey(), checkField(fields, field.getKey(), field.getValue()));
                }
            }
            for (String name : required) {
                if (!checked.has(name)) {
                    throw new InvalidField(name, "is required");
                }
            }
            return checked;
        };
    }

    private static JsonNode checkField(Map<String, Rule> fields, String name, JsonNode value) {
        Rule rule = fields.get(name);
        if (rule == null) {
            throw new InvalidField(
                    Texts.mend(name, 100),
                    "is not supported; the options here are " + String.join(", ", new TreeSet<>(fields.keySet())));
        }
        try {
            return rule.check(value);
        } catch (InvalidField invalid) {
            throw invalid.under(name);
        }
    }

    private static void require(boolean isMet, String flaw) {
        if (!isMet) {
            throw new InvalidField("", flaw);
        }
    }
}
