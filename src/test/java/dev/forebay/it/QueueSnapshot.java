package dev.forebay.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RedisStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Every key of a BullMQ queue, in a form that is equal for Forebay and {@code Queue.add}. The allowed differences:
 *
 * <ol>
 *   <li>Generated ids. BullMQ counts, while Forebay needs an id before it reaches Redis. Both are numbered as they
 *       appear in the events.
 *   <li>Readings of the clock, also with whole hours added, since the two do not run at one instant. Expiries are compared to ten minutes.
 *   <li>The order of keys in {@code opts}, which is JSON.
 *   <li>Version 5's {@code debounced} event, an old twin of {@code deduplicated}, and its field {@code nrjid}.
 *       Version 6 dropped both.
 *   <li>An empty queue that version 6 paused. Forebay fills {@code paused}, not {@code wait}: it cannot tell which
 *       version will resume, and version 5 would then destroy {@code wait}.
 *   <li>A lock's token, the text of a stack trace, and the words in which a parent is told that it cannot complete.
 * </ol>
 */
final class QueueSnapshot {
    private static final String DUMP = """
            local readers = {
              string = { 'GET' }, hash = { 'HGETALL' }, set = { 'SMEMBERS' }, list = { 'LRANGE', 0, -1 },
              zset = { 'ZRANGE', 0, -1, 'WITHSCORES' }, stream = { 'XRANGE', '-', '+' },
            }
            local dump = {}
            for _, key in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do
              local kind = redis.call('TYPE', key).ok
              dump[string.sub(key, #ARGV[1] + 1)] = {
                type = kind, ttl = redis.call('TTL', key), value = redis.call(readers[kind][1], key, unpack(readers[kind], 2)),
              }
            end
            return cjson.encode(dump)
            """;

    private static final Pattern GENERATED_ID = Pattern.compile("[1-9][0-9]{0,8}|[0-9a-f-]{36}");
    private static final Set<String> ID_FIELDS = Set.of("jobId", "deduplicatedJobId", "jid");
    private static final Set<String> CLOCK_FIELDS = Set.of("timestamp", "processedOn", "finishedOn", "delay");
    private static final long HOUR = 3_600_000;

    private final Version version;
    private final long startedAt;
    private final Map<String, String> generatedIds = new HashMap<>();
    private final Map<String, Object> keys = new TreeMap<>();
    private final List<Map<String, Object>> events = new ArrayList<>();

    QueueSnapshot(RedisStore redis, String queue, Version version, long startedAt) {
        this(redis, "bull:" + queue, version, startedAt, text -> text);
    }

    /** @param rename makes equal what a flow's jobs say of each other's keys */
    QueueSnapshot(RedisStore redis, String queueKey, Version version, long startedAt, UnaryOperator<String> rename) {
        this.version = version;
        this.startedAt = startedAt;
        JsonNode dump = Jsons.parse(
                rename.apply(redis.call("EVAL", DUMP, 0, queueKey + ":").toString(UTF_8)));
        for (JsonNode entry : dump.path("events").path("value")) {
            if (!entry.get(1).get(1).asText().equals("debounced")) {
                events.add(fields(entry.get(1)));
            }
        }
        dump.properties().forEach(key -> add(key.getKey(), key.getValue()));
    }

    Map<String, Object> keys() {
        return keys;
    }

    List<Map<String, Object>> events() {
        return events;
    }

    String id(String id) {
        return GENERATED_ID.matcher(id).matches()
                ? generatedIds.computeIfAbsent(id, unseen -> "#" + generatedIds.size())
                : id;
    }

    /** An event as {@code QueueEvents} reported it. */
    Map<String, Object> heard(JsonNode event) {
        Map<String, Object> fields = new TreeMap<>();
        event.properties()
                .forEach(field -> fields.put(
                        field.getKey(), field(field.getKey(), field.getValue().asText())));
        return fields;
    }

    private void add(String suffix, JsonNode key) {
        JsonNode value = key.get("value");
        Object content = switch (key.get("type").asText()) {
            case "string" ->
                suffix.startsWith("de:") ? id(value.asText()) : suffix.endsWith(":lock") ? "a token" : value.asText();
            case "set" -> value.valueStream().map(JsonNode::asText).sorted().toList();
            case "hash" -> fields(value);
            case "zset" -> scores(suffix, value);
            case "stream" -> "compared apart";
            default -> value.valueStream().map(member -> id(member.asText())).toList();
        };
        long ttl = key.get("ttl").asLong();
        String[] parts = suffix.split(":", 2);
        String name = list(id(parts[0])) + (parts.length > 1 ? ":" + parts[1] : "");
        Object clash = keys.put(name, ttl < 0 ? content : List.of(content, Math.round(ttl / 600.0) + "0 minutes"));
        assertThat(clash).as("a second key that counts as %s", name).isNull();
    }

    private Map<String, String> scores(String suffix, JsonNode pairs) {
        Map<String, String> scores = new TreeMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            String member = pairs.get(i).asText();
            String score = pairs.get(i + 1).asText();
            scores.put(suffix.equals("marker") ? member : id(member), time(score, suffix.equals("delayed") ? 4096 : 1));
        }
        return scores;
    }

    private Map<String, Object> fields(JsonNode pairs) {
        Map<String, Object> fields = new TreeMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            String name = pairs.get(i).asText();
            fields.put(name, field(name, pairs.get(i + 1).asText()));
        }
        if (fields.containsKey("rjk")) {
            // A scheduler's job is due at a set time, so its delay depends on when it was made.
            ((ObjectNode) fields.get("opts")).put("timestamp", "some").put("delay", "some");
            fields.remove("nrjid");
            fields.computeIfPresent("delay", (name, delay) -> delay.equals("0") ? delay : "some");
        }
        return fields;
    }

    private Object field(String name, String value) {
        if (ID_FIELDS.contains(name)) {
            return id(value);
        }
        if (CLOCK_FIELDS.contains(name)) {
            return time(value, 1);
        }
        if (name.equals("stacktrace")) {
            return Jsons.parse(value).size() + " in " + value.charAt(0);
        }
        if (value.matches("(?s).*(pending dependencies|children that have not finished).*")) {
            return "its children have not finished";
        }
        if (value.matches("(?s).*(at least one failed child|a child that failed).*")) {
            return "a child has failed";
        }
        return name.equals("opts") || name.equals("parent")
                ? Jsons.parse(value)
                : name.equals("prev") ? list(value) : value;
    }

    private String list(String name) {
        return version == Version.V6 && name.equals("paused") ? "wait" : name;
    }

    private String time(String number, int perMillisecond) {
        double since = Double.parseDouble(number) / perMillisecond - startedAt;
        boolean isOfTheTest = since > -1000 && since < 1000 * HOUR && (since + 1000) % HOUR < HOUR / 6.0;
        return isOfTheTest ? "during the test, plus " + (long) (since + 1000) / HOUR + " h" : number;
    }
}
