package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The same random steps, taken over HTTP under one prefix and by stock BullMQ under another, leave the same keys and
 * events after each step. The steps add jobs, flows and schedulers, and work on them. {@link QueueSnapshot} lists what may
 * differ. {@code -Dseeds=100} runs more sequences.
 */
class WorkerDifferentialIT extends IntegrationTest {
    private static final int SEEDS = Integer.getInteger("seeds", 4);
    private static final int STEPS = 150;

    private record Lease(String queue, String theirId, String receipt) {}

    private final long startedAt = System.currentTimeMillis();
    private final Map<String, BullMq> ours = new HashMap<>();
    private final Map<String, BullMq> theirs = new HashMap<>();
    private final Map<String, String> theirIds = new HashMap<>();
    private final List<Lease> leases = new ArrayList<>();
    private final Set<String> paused = new HashSet<>();
    private final Set<String> eventsSeen = new HashSet<>();
    private RunningGateway gateway;
    private Version version;
    private Random random;
    private WorkGenerator generator;
    private boolean inBatches;

    @ParameterizedTest
    @CsvSource({"V5, fallback, 1000", "V6, fallback, 2000", "V6, always, 3000"})
    void forebayWritesWhatStockBullMqWrites(Version version, String outbox, int firstSeed) {
        this.version = version;
        redis.configure("appendfsync", "no");
        gateway = stack.gateway()
                .with("queues: { jobs: &both { outbox: %s, consume: { lease: 1h } }, parts: *both }".formatted(outbox))
                .with("clients: { tests: { consume: ['*'], manage: ['*'] } }")
                .start();
        for (String queue : WorkGenerator.QUEUES) {
            ours.put(queue, stack.bullMq(version, "bull", queue));
            theirs.put(queue, stack.bullMq(version, "stock", queue));
            onBoth(queue, "getVersion");
        }

        for (int seed = firstSeed; seed < firstSeed + SEEDS; seed++) {
            begin(seed);
            for (int step = 0; step < STEPS; step++) {
                String queue = generator.oneOf(WorkGenerator.QUEUES);
                String taken = takeStep(queue);
                postgres.awaitEmptyOutbox();
                for (String each : WorkGenerator.QUEUES) {
                    assertAlike(each, "seed %d, step %d, %s on %s".formatted(seed, step, taken, queue));
                }
            }
        }
        assertThat(eventsSeen)
                .contains(
                        "active",
                        "completed",
                        "failed",
                        "retries-exhausted",
                        "stalled",
                        "progress",
                        "waiting-children",
                        "removed",
                        "drained");
    }

    private void begin(int seed) {
        redis.call(
                "EVAL",
                "for _, key in ipairs(redis.call('KEYS', '*')) do "
                        + "if key:find('^bull:') or key:find('^stock:') or key:find(':leases$') then redis.call('DEL', key) end end",
                0);
        leases.clear();
        theirIds.clear();
        paused.clear();
        random = new Random(seed);
        // A stock worker makes a scheduler's next job after each job that it takes, and Forebay after each lease.
        inBatches = seed % 2 == 0;
        generator = new WorkGenerator(random, !inBatches);
        WorkGenerator.QUEUES.forEach(queue -> Stream.of("bull", "stock")
                .forEach(prefix -> redis.call("HSET", prefix + ":" + queue + ":meta", "opts.maxLenEvents", 10_000)));
    }

    private String takeStep(String queue) {
        int roll = random.nextInt(100);
        if (roll < 9) {
            ObjectNode job = generator.job();
            gateway.add(queue, job.toString()).id();
            theirs.get(queue).queue("add", job.get("name"), job.get("data"), job.get("opts"));
            return "adding " + job;
        } else if (roll < 15) {
            return addFlow();
        } else if (roll < 21 && !inBatches) {
            return schedule(queue);
        } else if (roll < 25 || (roll < 50 && paused.contains(queue))) {
            return control(queue);
        } else if (roll < 32) {
            // Within one millisecond, the order of delayed jobs depends on the clock.
            JsonNode delayed = theirs.get(queue).queue("getDelayed");
            delayed.valueStream()
                    .map(job -> job.get("id").asText())
                    .sorted(Comparator.comparing(id -> nameOf(queue, id)))
                    .forEach(id -> {
                        theirs.get(queue).command("promote", id);
                        ours.get(queue).command("promote", ourId(id));
                    });
            return "promoting";
        } else if (roll < 35 && version == Version.V6) {
            return retry(queue);
        } else if (roll < 62 || leases.isEmpty()) {
            return lease(queue);
        } else if (roll < 66) {
            return stall(leases.remove(random.nextInt(leases.size())));
        }
        return settle(roll < 72 ? "extend" : roll < 85 ? "ack" : roll < 96 ? "nack" : "give-up");
    }

    private String addFlow() {
        ObjectNode flow = generator.flow(2);
        Reply reply =
                gateway.http().post("/v1/flows", flow.toString(), "Authorization", "Bearer " + RunningGateway.TOKEN);
        List<String> ids = reply.json().findValuesAsText("id");
        JsonNode stock = theirs.get("jobs").command("addFlow", flow);
        assertThat(ids).as(reply.body()).hasSize(stock.size());
        for (int at = 0; at < ids.size(); at++) {
            theirIds.put(ids.get(at), stock.get(at).asText());
        }
        return "adding " + flow;
    }

    private String schedule(String queue) {
        String id = "tick-" + random.nextInt(2);
        if (random.nextInt(redis.number("EXISTS", "stock:" + queue + ":repeat:" + id) == 1 ? 2 : 10) == 0) {
            boolean existed = theirs.get(queue).queue("removeJobScheduler", id).asBoolean();
            assertThat(gateway.ask("DELETE /" + queue + "/schedulers/" + id, "").status())
                    .isEqualTo(existed ? 200 : 404);
            return "removing " + id;
        }
        ObjectNode repeat = generator.repeat();
        ObjectNode template = generator.template();
        if (version == Version.V6 && paused.contains(queue)) {
            // It looks for the previous job in the list of version 5, and so leaves one that waits.
            return "nothing";
        }
        String body = repeat.deepCopy().set("template", template).toString();
        Reply reply = gateway.ask("PUT /" + queue + "/schedulers/" + id, body);
        // BullMQ overwrites a job that has started and has the id, or throws.
        if (reply.status() != 409) {
            JsonNode job = theirs.get(queue).queue("upsertJobScheduler", id, repeat, template);
            assertThat(reply.json().path("jobId")).as(reply.body()).isEqualTo(job.get("id"));
        }
        return "upserting " + id + " with " + body;
    }

    private String control(String queue) {
        int roll = paused.contains(queue) ? 0 : random.nextInt(4);
        if (roll == 0) {
            boolean pauses = paused.add(queue) || !paused.remove(queue);
            onBoth(queue, pauses ? "pause" : "resume");
        } else if (roll == 1) {
            onBoth(queue, "setGlobalConcurrency", 1 + random.nextInt(4));
        } else if (roll == 2 && version == Version.V6) {
            // Version 5 also counts a job that is taken only to fail.
            onBoth(queue, "setGlobalRateLimit", 1 + random.nextInt(8), 3_600_000);
        } else {
            Stream.of("removeGlobalConcurrency", "removeGlobalRateLimit").forEach(method -> onBoth(queue, method));
        }
        return "control " + roll;
    }

    /** Version 5 would forget the job's priority, and Forebay's retry does not go by {@code lifo}. */
    private String retry(String queue) {
        List<String> failed = redis.texts("ZRANGE", "stock:" + queue + ":failed", 0, -1).stream()
                .filter(id -> !redis.call("HGET", "stock:" + queue + ":" + id, "opts")
                        .toString()
                        .contains("lifo"))
                .sorted(Comparator.comparing(id -> nameOf(queue, id)))
                .limit(1)
                .toList();
        for (String id : failed) {
            gateway.answer("POST /" + queue + "/jobs/" + ourId(id) + "/retry?child=true");
            theirs.get(queue).command("retry", id);
        }
        return "retrying " + failed;
    }

    private String lease(String queue) {
        int most = inBatches ? 1 + random.nextInt(4) : 1;
        JsonNode jobs = gateway.answer("POST /" + queue + "/lease", "{\"max\": " + most + "}")
                .get("jobs");
        JsonNode expected = theirs.get(queue).command("lease", most);
        for (JsonNode job : jobs) {
            String id = job.get("id").asText();
            leases.add(new Lease(
                    queue, theirIds.getOrDefault(id, id), job.get("receipt").asText()));
            ((ObjectNode) job)
                    .put("id", theirIds.getOrDefault(id, id))
                    .retain("id", "name", "data", "priority", "attempt");
        }
        assertThat(jobs).isEqualTo(expected);
        return "leasing " + most;
    }

    private String stall(Lease lease) {
        String id = ourId(lease.theirId);
        redis.call(
                "DEL",
                "bull:" + lease.queue + ":" + id + ":lock",
                "stock:" + lease.queue + ":" + lease.theirId + ":lock");
        redis.call("ZADD", "forebay:bull:" + lease.queue + ":leases", 0, id);
        theirs.get(lease.queue).command("checkStalled");
        return "stalling " + id + ", and " + lease(lease.queue);
    }

    private String settle(String verb) {
        String queue = generator.oneOf(leases).queue;
        List<Lease> own = new ArrayList<>(
                leases.stream().filter(lease -> lease.queue.equals(queue)).toList());
        Collections.shuffle(own, random);
        List<Lease> chosen = own.subList(0, inBatches ? 1 + random.nextInt(own.size()) : 1);
        JsonNode said = Jsons.parse(
                switch (verb) {
                    case "ack" -> generator.oneOf(List.of("null", "\"é\"", "{\"a\":[],\"b\":1.5}"));
                    case "extend" -> "{\"progress\":{\"done\":%d},\"log\":\"a/é\"}".formatted(random.nextInt(100));
                    default -> "\"it broke\"";
                });
        ObjectNode body = verb.equals("extend")
                ? said.deepCopy()
                : Json.object().set(verb.equals("ack") ? "result" : "error", said);
        chosen.forEach(lease -> body.withArrayProperty("receipts").add(lease.receipt));
        assertThat(gateway.answer("POST /" + queue + "/" + verb, Jsons.write(body))
                        .get("stale"))
                .isEmpty();
        chosen.forEach(lease -> theirs.get(queue).command(verb, lease.theirId, said));
        if (!verb.equals("extend")) {
            leases.removeAll(chosen);
        }
        return verb + " of " + chosen;
    }

    private void assertAlike(String queue, String where) {
        QueueSnapshot actual =
                new QueueSnapshot(redis, "bull:" + queue, version, startedAt, text -> anonymous(text, "bull:", true));
        QueueSnapshot expected = new QueueSnapshot(
                redis, "stock:" + queue, version, startedAt, text -> anonymous(text, "stock:", false));
        // A worker that goes on to its next job says nothing on a paused queue, and the one here is told not to go on.
        Predicate<Map<String, Object>> counts =
                event -> !paused.contains(queue) || !event.get("event").equals("drained");
        assertThat(actual.events().stream().filter(counts).toList())
                .as("events of %s at %s", queue, where)
                .isEqualTo(expected.events().stream().filter(counts).toList());
        actual.events().forEach(event -> eventsSeen.add(event.get("event").toString()));
        // Forebay also wakes a stock worker for the place that a finished job has freed.
        if (redis.call("HEXISTS", "bull:" + queue + ":meta", "concurrency").toInteger() == 1) {
            Stream.of(actual, expected).forEach(snapshot -> snapshot.keys().remove("marker"));
        }
        assertThat(actual.keys().keySet())
                .as("keys of %s at %s", queue, where)
                .isEqualTo(expected.keys().keySet());
        expected.keys()
                .forEach((key, content) -> assertThat(actual.keys().get(key))
                        .as("%s of %s at %s", key, queue, where)
                        .isEqualTo(content));
        Stream.of("bull:", "stock:")
                .forEach(prefix -> redis.call("DEL", prefix + queue + ":events", prefix + queue + ":marker"));
    }

    private String anonymous(String text, String prefix, boolean isOurs) {
        return Pattern.compile("\\p{XDigit}{8}-[\\p{XDigit}-]{27}")
                .matcher(text.replace(prefix, "prefix:"))
                .replaceAll(id -> "id-" + (isOurs ? theirIds.getOrDefault(id.group(), id.group()) : id.group()));
    }

    private String ourId(String theirId) {
        return theirIds.entrySet().stream()
                .filter(ids -> ids.getValue().equals(theirId))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(theirId);
    }

    private String nameOf(String queue, String theirId) {
        return redis.call("HGET", "stock:" + queue + ":" + theirId, "name").toString();
    }

    private void onBoth(String queue, String method, Object... arguments) {
        ours.get(queue).queue(method, arguments);
        theirs.get(queue).queue(method, arguments);
    }
}
