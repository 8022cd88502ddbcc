package dev.forebay.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which options exist, and the values that each takes: those that BullMQ takes and its workers handle. */
final class OptionRules {
    /** Beyond this, a worker's numbers are no longer exact. */
    private static final long MAX_NUMBER = 1L << 53;

    private static final int MAX_TEXT_LENGTH = 1024;
    private static final int MAX_DEPTH = 16;
    private static final Pattern QUOTED_NUMBER = Pattern.compile("-?[0-9]{1,20}(\\.[0-9]{1,20})?");

    private static final String SCHEDULE =
            "a schedule is no single job; PUT it to /v1/queues/{queue}/schedulers/{id}, as for upsertJobScheduler";
    private static final String FLOW =
            "a parent may finish while its child waits in the outbox; POST the whole flow to /v1/flows, as for FlowProducer";

    /** Options that BullMQ knows and Forebay cannot honour, each with what to do instead. */
    private static final Map<String, String> REFUSED =
            Map.of("repeat", SCHEDULE, "repeatJobKey", SCHEDULE, "prevMillis", SCHEDULE, "parent", FLOW);

    /** Returns the value to keep, which is a JSON null for none, or throws {@link InvalidField}. */
    private interface Rule {
        JsonNode check(JsonNode value);
    }

    private static final Rule NUMBER = number(-MAX_NUMBER, MAX_NUMBER);
    private static final Rule WHOLE = whole(-MAX_NUMBER, MAX_NUMBER);
    private static final Rule FLAG = value -> {
        require(value.isBoolean(), "must be true or false");
        return value;
    };

    private static final Map<String, Rule> BACKOFF =
            Map.of("type", text(type -> Texts.flaw(type, MAX_TEXT_LENGTH)), "delay", NUMBER, "jitter", number(0, 1));

    private static final Rule DEDUPLICATION = orFalse(object(
            Map.ofEntries(
                    Map.entry("id", id(MAX_TEXT_LENGTH)),
                    Map.entry("ttl", WHOLE),
                    Map.entry("extend", FLAG),
                    Map.entry("replace", FLAG),
                    Map.entry("reschedule", FLAG),
                    Map.entry("keepLastIfActive", FLAG)),
            "id"));

    private static final Rule GROUP =
            object(Map.of("id", id(JobOptions.MAX_GROUP_LENGTH), "priority", OptionRules::priority), "id");

    private static final Rule TELEMETRY = object(Map.of("metadata", text(OptionRules::flawOf), "omitContext", FLAG));

    private static final Rule RETENTION = object(Map.of("age", NUMBER, "count", WHOLE, "limit", WHOLE));

    private static final Map<String, Rule> KNOWN = Map.ofEntries(
            Map.entry("jobId", OptionRules::jobId),
            Map.entry("delay", NUMBER),
            Map.entry("priority", OptionRules::priority),
            Map.entry("group", GROUP),
            Map.entry("lifo", FLAG),
            Map.entry("timestamp", number(0, JobOptions.MAX_MILLIS)),
            Map.entry("keepLogs", whole(0, MAX_NUMBER)),
            Map.entry("sizeLimit", number(0, MAX_NUMBER)),
            Map.entry("stackTraceLimit", NUMBER),
            Map.entry("deduplication", DEDUPLICATION),
            Map.entry("debounce", DEDUPLICATION),
            Map.entry("telemetry", value -> isFalse(value) ? Json.object() : TELEMETRY.check(value)),
            Map.entry("attempts", number(Long.MIN_VALUE, Long.MAX_VALUE)),
            Map.entry("backoff", orFalse(OptionRules::backoff)),
            Map.entry("removeOnComplete", OptionRules::retention),
            Map.entry("removeOnFail", OptionRules::retention),
            Map.entry("failParentOnFailure", FLAG),
            Map.entry("continueParentOnFailure", FLAG),
            Map.entry("ignoreDependencyOnFailure", FLAG),
            Map.entry("removeDependencyOnFailure", FLAG));

    private static final Rule OPTIONS =
            object(KNOWN, name -> REFUSED.containsKey(name) ? refused(REFUSED.get(name)) : unknownAmong(KNOWN));

    private OptionRules() {}

    static ObjectNode check(JsonNode options) {
        ObjectNode checked = (ObjectNode) OPTIONS.check(options);
        // Version 5 still takes deduplication under its old name.
        JsonNode debounce = checked.remove("debounce");
        if (debounce != null) {
            checked.putIfAbsent("deduplication", debounce);
        }
        return checked;
    }

    private static JsonNode jobId(JsonNode value) {
        return "".equals(value.textValue())
                ? NullNode.getInstance()
                : text(JobIds::flaw).check(value);
    }

    /** Each queue checks its own upper limit. */
    private static JsonNode priority(JsonNode value) {
        require(
                value.canConvertToExactIntegral() && value.canConvertToInt() && value.asInt() >= 0,
                "must be a whole number from 0 to 2097151, or for a stream to " + Integer.MAX_VALUE);
        return LongNode.valueOf(value.asLong());
    }

    private static JsonNode backoff(JsonNode value) {
        if (value.isNumber()) {
            return Json.object().put("type", "fixed").set("delay", NUMBER.check(value));
        }
        require(Json.isMap(value), "must be a number of milliseconds or {type, delay}");
        // An empty one names no strategy, so a worker could not fail the job.
        if (value.isEmpty()) {
            return BooleanNode.FALSE;
        }
        // A worker's own strategy may read further fields. Without a type, such a field is more likely a typo.
        return (value.has("type") ? object(BACKOFF, OptionRules::furtherField, "type") : object(BACKOFF, "type"))
                .check(value);
    }

    private static Rule furtherField(String name) {
        return value -> storable(Json.object().set(name, value), MAX_DEPTH).get(name);
    }

    private static JsonNode retention(JsonNode value) {
        if (Json.isMap(value)) {
            return RETENTION.check(value);
        }
        require(value.isBoolean() || value.isNumber(), "must be true, false, a count or {age, count}");
        return value.isBoolean() ? value : WHOLE.check(value);
    }

    /** Any JSON that both outboxes can read back. */
    private static JsonNode storable(JsonNode value, int levels) {
        require(levels >= 0, "must not nest more than " + MAX_DEPTH + " levels deep");
        if (value.isObject()) {
            ObjectNode copy = Json.object();
            value.forEachEntry((name, part) ->
                    copy.set(storable(TextNode.valueOf(name), 0).textValue(), storable(part, levels - 1)));
            return copy;
        }
        if (value.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(value.valueStream()
                            .map(part -> storable(part, levels - 1))
                            .toList());
        }
        if (value.isNumber()) {
            require(Double.isFinite(value.asDouble()), "must not contain a number that large");
            return plain(value);
        }
        return value.isTextual() ? text(OptionRules::flawOf).check(value) : value;
    }

    private static Rule number(long min, long max) {
        return number(min, max, false);
    }

    private static Rule whole(long min, long max) {
        return number(min, max, true);
    }

    /** A number may be in quotes, as it is when it comes from a variable of the environment. */
    private static Rule number(long min, long max, boolean isWhole) {
        String ofKind = isWhole ? "must be a whole number" : "must be a number";
        String ofRange = ofKind + " from " + min + " to " + max;
        return given -> {
            boolean isQuoted = given.isTextual()
                    && QUOTED_NUMBER.matcher(given.textValue()).matches();
            JsonNode value = isQuoted ? DecimalNode.valueOf(new BigDecimal(given.textValue())) : given;
            require(isWhole ? value.canConvertToExactIntegral() : value.isNumber(), ofKind);
            require(value.asDouble() >= (double) min && value.asDouble() <= (double) max, ofRange);
            return plain(value);
        };
    }

    private static JsonNode plain(JsonNode number) {
        return number.canConvertToExactIntegral() && number.canConvertToLong()
                ? LongNode.valueOf(number.asLong())
                : DoubleNode.valueOf(number.asDouble());
    }

    /** An id is often a number. As text, it keeps all its digits in a worker. */
    private static Rule id(int maxLength) {
        Rule text = text(id -> Texts.flaw(id, maxLength));
        return value -> text.check(value.isIntegralNumber() ? TextNode.valueOf(value.asText()) : value);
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

    private static @Nullable String flawOf(String anyText) {
        return anyText.isEmpty() ? null : Texts.flaw(anyText, Integer.MAX_VALUE);
    }

    /** A false is kept, since it turns the queue's default off. */
    private static Rule orFalse(Rule rule) {
        return value -> isFalse(value) ? value : rule.check(value);
    }

    private static boolean isFalse(JsonNode value) {
        return value.equals(BooleanNode.FALSE);
    }

    private static Rule refused(String advice) {
        return value -> {
            require(isFalse(value), "is not supported: " + advice);
            return NullNode.getInstance();
        };
    }

    /** BullMQ ignores a name that it does not know, so a misspelt delay would let its job run at once. */
    private static Rule unknownAmong(Map<String, Rule> fields) {
        return value -> {
            throw new InvalidField(
                    "", "is not supported; the options here are " + String.join(", ", new TreeSet<>(fields.keySet())));
        };
    }

    private static Rule object(Map<String, Rule> fields, String... required) {
        return object(fields, name -> unknownAmong(fields), required);
    }

    /** A null counts as absent, since that is how many languages write an unset field. */
    private static Rule object(Map<String, Rule> fields, Function<String, Rule> others, String... required) {
        return value -> {
            require(Json.isMap(value), "must be an object");
            ObjectNode checked = Json.object();
            value.forEachEntry((name, given) -> {
                Rule rule = fields.get(name);
                JsonNode kept =
                        given.isNull() ? given : checkField(rule == null ? others.apply(name) : rule, name, given);
                if (!kept.isNull()) {
                    checked.set(name, kept);
                }
            });
            for (String name : required) {
                if (!checked.has(name)) {
                    throw new InvalidField(name, "is required");
                }
            }
            return checked;
        };
    }

    private static JsonNode checkField(Rule rule, String name, JsonNode value) {
        try {
            return rule.check(value);
        } catch (InvalidField invalid) {
            throw invalid.under(Texts.mend(name, 100));
        }
    }

    private static void require(boolean isMet, String flaw) {
        if (!isMet) {
            throw new InvalidField("", flaw);
        }
    }
}
