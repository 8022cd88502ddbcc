package dev.forebay.it;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Texts;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.Jsons;
import java.util.List;
import java.util.Random;

/** Random jobs over all options. Ids and times come from small sets, so that they collide. */
final class JobGenerator {
    /** Before any clock that runs the test. */
    private static final long PAST = 1_700_000_000_000L;

    private static final long HOUR = 3_600_000;
    private static final long YEARS = 480_000_000_000L;

    private static final List<String> IDS = Texts.words(
            "custom-1 custom-2 007 -0 +1 1e3 1.5 9007199254740993 sync:shop1:42 sync:shop1:lock sync:shop1:failed waiting");
    private static final List<String> PARENT_FLAGS = Texts.words(
            "failParentOnFailure continueParentOnFailure ignoreDependencyOnFailure removeDependencyOnFailure");

    private final Random random;
    private final Version reference;
    private int count;

    JobGenerator(Random random, Version reference) {
        this.random = random;
        this.reference = reference;
    }

    ObjectNode next() {
        ObjectNode job = JsonNodeFactory.instance.objectNode().put("name", chance(5) ? "" : "jöb " + count++);
        job.set("data", oneOf("{}", "{\"to\":\"Zoë 🌊\",\"list\":[]}", "[1.5,null]", "\"text\""));
        ObjectNode options = job.putObject("opts");
        if (chance(35)) {
            options.put("jobId", customId());
        }
        maybe(30, options, "priority", "0", "1", "2", "2097151");
        maybe(25, options, "lifo", "true", "true", "false");
        maybe(15, options, "attempts", "0", "3", "-1", "2.5");
        maybe(
                15,
                options,
                "backoff",
                "250",
                "{\"type\":\"exponential\",\"delay\":9,\"jitter\":0.25}",
                "-1",
                "2.5",
                "false",
                "{\"type\":\"fixed\"}",
                "{\"type\":\"linear\",\"steps\":[1,2.5],\"cap\":{\"at\":\"é\"}}",
                "{\"type\":\"custom\"}");
        maybe(30, options, "removeOnComplete", "true", "true", "false", "-1", "1000", "{\"age\":3600,\"count\":1000}");
        maybe(10, options, "removeOnFail", "true", "5", "{\"age\":0.5,\"count\":-1}", "{\"age\":60,\"limit\":10}");
        maybe(10, options, "keepLogs", "0", "10");
        maybe(10, options, "sizeLimit", "0", "1000", "999.5");
        maybe(10, options, "stackTraceLimit", "0", "2", "-1");
        maybe(10, options, PARENT_FLAGS.get(random.nextInt(PARENT_FLAGS.size())), "true", "false");
        maybe(10, options, "telemetry", "{\"metadata\":\"{}\"}", "{\"metadata\":\"\"}", "{\"omitContext\":true}", "{}");
        if (chance(60)) {
            options.set("deduplication", deduplication());
        } else {
            maybe(10, options, "deduplication", "false");
        }
        // A follow-up's delay would count from the worker's clock, which no two runs share.
        if (!options.path("deduplication").has("keepLastIfActive")) {
            maybe(
                    50,
                    options,
                    "delay",
                    "0",
                    "1",
                    "2",
                    "-5",
                    "-0.5",
                    "1.5",
                    Long.toString(YEARS),
                    Long.toString(YEARS + 1));
        }
        if (options.has("delay") || options.path("deduplication").has("reschedule")) {
            options.put("timestamp", PAST + random.nextInt(2));
        } else {
            maybe(10, options, "timestamp", "0", Long.toString(PAST));
        }
        return job;
    }

    String customId() {
        return IDS.get(random.nextInt(IDS.size()));
    }

    private ObjectNode deduplication() {
        ObjectNode mode = JsonNodeFactory.instance.objectNode().put("id", "ü:" + random.nextInt(7));
        maybe(50, mode, "ttl", "0", "-5", Long.toString(HOUR), Long.toString(2 * HOUR), Long.toString(3 * HOUR));
        maybe(35, mode, "replace", "true", "true", "false");
        maybe(30, mode, "keepLastIfActive", "true");
        // Here the versions differ, and Forebay follows 6: version 5 ignores `reschedule`, and never frees an id that
        // `extend` with `keepLastIfActive` has pinned to a removed job.
        if (reference == Version.V6 || !mode.has("keepLastIfActive")) {
            maybe(35, mode, "extend", "true", "true", "false");
        }
        if (reference == Version.V6) {
            maybe(30, mode, "reschedule", "true");
        }
        return mode;
    }

    private void maybe(int percent, ObjectNode target, String name, String... values) {
        if (chance(percent)) {
            target.set(name, oneOf(values));
        }
    }

    private JsonNode oneOf(String... values) {
        return Jsons.parse(values[random.nextInt(values.length)]);
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }
}
