package dev.forebay.it;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.fixture.Jsons;
import java.util.List;
import java.util.Random;

/** Random jobs, flows and schedulers, with the options that a worker acts on. Every delay is whole hours. */
final class WorkGenerator {
    static final List<String> QUEUES = List.of("jobs", "parts");

    private static final long HOUR = 3_600_000;
    private static final long YEAR_2038 = 2_145_916_800_000L;

    private final Random random;
    private final boolean keepsByCount;
    private int made;

    /** Of jobs that finish in one millisecond, either may count as the older. So a test that has such keeps none by count. */
    WorkGenerator(Random random, boolean keepsByCount) {
        this.random = random;
        this.keepsByCount = keepsByCount;
    }

    ObjectNode job() {
        ObjectNode job = plain();
        ObjectNode opts = job.withObjectProperty("opts").put("jobId", "job-" + made);
        if (random.nextInt(3) == 0) {
            ObjectNode mode = opts.putObject("deduplication").put("id", "id-" + random.nextInt(2));
            sometimes(2, () -> mode.put("keepLastIfActive", true));
        }
        return job;
    }

    ObjectNode flow(int depth) {
        ObjectNode job = plain().put("queueName", oneOf(QUEUES));
        ObjectNode opts = job.withObjectProperty("opts");
        sometimes(2, () -> opts.put("jobId", "job-" + made));
        if (random.nextInt(5) > 0) {
            opts.put(
                    oneOf(List.of(
                            "failParentOnFailure",
                            "continueParentOnFailure",
                            "ignoreDependencyOnFailure",
                            "removeDependencyOnFailure")),
                    true);
        }
        for (int child = depth == 0 ? 0 : 1 + random.nextInt(2); child > 0; child--) {
            job.withArrayProperty("children").add(flow(random.nextInt(depth)));
        }
        return job;
    }

    /** Its times are far ahead, so that they do not depend on the clock. */
    ObjectNode repeat() {
        ObjectNode repeat = Json.object().put("startDate", YEAR_2038 + random.nextInt(100_000));
        if (random.nextBoolean()) {
            repeat.put("every", (1 + random.nextInt(2)) * HOUR);
            sometimes(4, () -> repeat.put("offset", 1234));
        } else {
            repeat.put("pattern", oneOf(List.of("0 3 * * *", "*/20 * * * * *", "30 2 L * *")));
            sometimes(2, () -> repeat.put("tz", "Europe/Berlin"));
        }
        sometimes(3, () -> repeat.put("limit", 1 + random.nextInt(3)));
        sometimes(3, () -> repeat.put("endDate", YEAR_2038 + 40 * 24 * HOUR));
        return repeat;
    }

    ObjectNode template() {
        ObjectNode template = plain();
        template.withObjectProperty("opts").remove("delay");
        return template.without(oneOf(List.of("name", "data", "opts", "none")));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private ObjectNode plain() {
        ObjectNode job = Json.object().put("name", "name-" + ++made);
        job.putObject("data").put("n", made).putArray("none");
        ObjectNode opts = job.putObject("opts");
        sometimes(2, () -> opts.put("attempts", 1 + random.nextInt(3)));
        sometimes(
                3,
                () -> opts.putObject("backoff")
                        .put("type", oneOf(List.of("fixed", "exponential")))
                        .put("delay", HOUR));
        sometimes(3, () -> opts.put("priority", 1 + random.nextInt(3)));
        sometimes(5, () -> opts.put("lifo", true));
        sometimes(6, () -> opts.put("delay", (1 + random.nextInt(3)) * HOUR));
        sometimes(4, () -> opts.put("keepLogs", random.nextInt(3)));
        sometimes(4, () -> opts.put("stackTraceLimit", random.nextInt(2)));
        sometimes(3, () -> opts.set("removeOnFail", Jsons.parse(oneOf(List.of("true", "false", "{\"age\": 3600}")))));
        List<String> kept = keepsByCount
                ? List.of("true", "2", "{\"count\": 1}", "{\"age\": 3600, \"count\": 3}")
                : List.of("true", "false", "{\"age\": 0}");
        sometimes(2, () -> opts.set("removeOnComplete", Jsons.parse(oneOf(kept))));
        return job;
    }

    private void sometimes(int oneIn, Runnable change) {
        if (random.nextInt(oneIn) == 0) {
            change.run();
        }
    }
}
