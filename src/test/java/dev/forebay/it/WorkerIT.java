package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import dev.forebay.fixture.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers over HTTP, in what takes time, other workers or a fault. {@link WorkerDifferentialIT} has the rest. */
class WorkerIT extends WorkerTest {
    private static final String WAIT = "{\"wait\":\"60s\"}";

    /** A lease looks by itself only every 5 s, so one that waits less gets a job only if it is woken. */
    private static final String UNTIL_ITS_OWN_LOOK = "{\"wait\":\"4900ms\"}";

    @Test
    void dataAndResultsKeepTheirBytes() {
        gateway = withQueues("").start();
        String exact = "{\"big\": 12345678901234567890, \"é\":[], \"n\":1.50}";
        List<String> ids =
                gateway.add("jobs", times(2, job("work", exact, "{}"))).ids();

        Reply leased = gateway.ask("POST /jobs/lease", "{\"max\":5}");
        assertThat(leased.body()).contains(exact);
        assertThat(leased.json().get("leaseSeconds").asInt()).isEqualTo(30);
        String receipts = Jsons.write(leased.json().findValuesAsText("receipt"));
        String large = "\"" + "x".repeat(200_000) + "\"";
        assertThat(gateway.ask("POST /jobs/ack", "{\"receipts\":" + receipts + ",\"results\":[1]}")
                        .outcome())
                .isEqualTo("400 bad_request");
        gateway.answer("POST /jobs/ack", "{\"receipts\":" + receipts + ",\"results\":[" + exact + "," + large + "]}");

        assertThat(ids).map(id -> redis.job("jobs", id).get("returnvalue")).containsExactly(exact, large);
        assertThat(gateway.metric("forebay_worker_jobs_total", "queue=jobs", "event=completed"))
                .isEqualTo(2);
    }

    @Test
    void aThousandJobsAreLeasedAndAcknowledgedAtOnce() {
        gateway = withQueues("").start();
        List<String> ids = gateway.add("jobs", times(1000, job("work", "{\"removeOnComplete\":10}")))
                .ids();

        JsonNode jobs = leaseUpTo(1000, "jobs");
        String receipts = "{\"receipts\":" + Jsons.write(jobs.findValuesAsText("receipt")) + "}";

        assertThat(jobs.findValuesAsText("id")).isEqualTo(ids);
        assertThat(gateway.answer("POST /jobs/ack", receipts).get("changed").asInt())
                .isEqualTo(1000);
        assertThat(gateway.answer("POST /jobs/ack", receipts).get("stale")).hasSize(1000);
        assertThat(fields(gateway.answer("GET /jobs/counts"), "waiting", "active", "completed", "failed"))
                .isEqualTo("waiting=0 active=0 completed=10 failed=0");
        assertThat(redis.texts("KEYS", "*:lock")).isEmpty();
    }

    @Test
    void aLapsedLeaseIsAStalledJobAndCostsNoAttempt() {
        gateway = withQueues("jobs: { consume: { lease: 200ms } }").start();
        String id = gateway.add("jobs", job("work")).id();

        JsonNode first = lease("jobs");
        JsonNode second = lease("jobs");
        assertThat(fields(second, "id", "attempt")).isEqualTo(fields(first, "id", "attempt"));
        assertThat(settle("jobs/ack", first, "").get("stale")).containsExactly(first.get("receipt"));

        Traffic third = stack.keepSending(1, () -> gateway.ask("POST /jobs/lease", "{\"wait\":\"100ms\"}"));
        assertThat(awaitEnd("jobs", id).get("failedReason").asText())
                .isEqualTo("job stalled more than allowable limit");
        assertThat(third.stop()).allMatch(reply -> reply.json().get("jobs").isEmpty());
        assertThat(eventsOf("jobs", id)).filteredOn("stalled"::equals).hasSize(2);
    }

    @Test
    void anExtendedLeaseOutlastsItsTimeAndAStockWorkersChecks() {
        gateway = withQueues("jobs: { consume: { lease: 3s } }").start();
        String id = gateway.add("jobs", job("work", "{\"keepLogs\":2}")).id();
        BullMq stock = stack.bullMq("jobs");
        JsonNode job = lease("jobs");
        stock.workWith(Map.of("stalledInterval", 100));

        throughout(
                Duration.ofMillis(3500),
                () -> assertThat(settle("jobs/extend", job, "\"progress\":40,\"log\":\"busy\"")
                                .get("stale"))
                        .isEmpty());
        settle("jobs/extend", job, "\"log\":\"last\"");

        assertThat(fields(find("jobs", id), "state", "progress", "logs", "logCount"))
                .isEqualTo("state=\"active\" progress=40 logs=[\"busy\",\"last\"] logCount=2");
        assertThat(stock.runs()).isEmpty();
        // Once it is no longer extended, the stock worker takes it for stalled.
        assertThat(stock.finishedIds()).containsExactly(id);
    }

    @Test
    void theJobOfAStockWorkerThatDiedIsRecovered() {
        gateway = withQueues("jobs: { consume: { lease: 1s } }").start();
        String id = gateway.add("jobs", job("work")).id();
        stack.bullMq("jobs").takeAndDie();

        assertThat(lease("jobs").get("id").asText()).isEqualTo(id);
        assertThat(eventsOf("jobs", id)).containsSubsequence("active", "stalled", "active");
    }

    @ParameterizedTest
    @EnumSource(Version.class)
    void aWaitingLeaseIsWokenByWhateverMakesAJobReady(Version version) {
        gateway = withQueues("").start();
        BullMq stock = stack.bullMq(version, "jobs");

        assertWokenBy(() -> stock.queue("add", "native", Map.of()));
        assertWokenBy(() -> gateway.add("jobs", job("later", "{\"delay\":200}")));
        stock.queue("pause");
        gateway.add("jobs", job("paused"));
        assertWokenBy(() -> stock.queue("resume"));
        stock.queue("setGlobalConcurrency", 1);
        gateway.add("jobs", times(2, job("one at a time")));
        JsonNode holder = lease("jobs");
        assertWokenBy(() -> settle("jobs/ack", holder, ""));
    }

    private void assertWokenBy(Runnable cause) {
        Traffic waiting = waitWith("POST /jobs/lease", UNTIL_ITS_OWN_LOOK);
        cause.run();
        JsonNode jobs = waiting.finish().get(0).json().get("jobs");
        assertThat(jobs).hasSize(1);
        settle("jobs/ack", jobs.get(0), "");
    }

    @Test
    void aWaitingLeaseAsksRedisNothingAndLeavesTheMarker() {
        gateway = withQueues("").start();
        stack.bullMq("jobs").queue("setGlobalRateLimit", 1, 3_600_000);
        gateway.add("jobs", times(2, job("work")));
        lease("jobs");
        Traffic waiting = waitWith("POST /jobs/lease", WAIT);

        Waits.eventuallyCalm(Duration.ofSeconds(1), 0, () -> redis.timesRun("zrangebyscore") + redis.timesRun("xread"));
        assertThat(redis.texts("ZRANGE", "bull:jobs:marker", 0, -1)).containsExactly("0");
        assertThat(waiting.replies()).isEmpty();
        redis.call("DEL", "bull:jobs:limiter");
        gateway.add("jobs", job("work"));
        assertThat(waiting.finish().get(0).json().get("jobs")).hasSize(1);
    }

    @Test
    void aRateLimitEndsForAWaitingLease() {
        gateway = withQueues("").start();
        stack.bullMq("jobs").queue("setGlobalRateLimit", 2, 500);
        gateway.add("jobs", times(3, job("work")));

        JsonNode first = leaseUpTo(3, "jobs");
        JsonNode third = gateway.answer("POST /jobs/lease", UNTIL_ITS_OWN_LOOK).at("/jobs/0");

        assertThat(first).hasSize(2);
        assertThat(startOf(third) - startOf(first.get(0))).isGreaterThanOrEqualTo(499);
    }

    private long startOf(JsonNode job) {
        return find("jobs", job.get("id").asText()).get("processedOn").asLong();
    }

    @ParameterizedTest
    @EnumSource(Version.class)
    void stockWorkersAndListenersShareTheQueue(Version version) {
        gateway = withQueues("").start();
        BullMq stock = stack.bullMq(version, "jobs");
        String awaited = gateway.add("jobs", job("work")).id();
        JsonNode first = lease("jobs");
        Traffic acking = stack.send(1, 1, n -> {
            eventually(() -> assertThat(redis.call("CLIENT", "LIST").toString()).contains("cmd=xread"));
            return gateway.ask("POST /jobs/ack", "{\"receipts\":[" + first.get("receipt") + "],\"result\":{\"a\":1}}");
        });
        assertThat(stock.command("awaitResult", awaited)).hasToString("{\"a\":1}");
        acking.finish();

        List<String> overHttp = new CopyOnWriteArrayList<>();
        Traffic workers = stack.keepSending(3, () -> {
            Reply reply = gateway.ask("POST /jobs/lease", "{\"max\":2,\"wait\":\"200ms\"}");
            reply.json().get("jobs").forEach(job -> {
                overHttp.add(job.get("id").asText());
                settle("jobs/ack", job, "");
            });
            return reply;
        });
        stock.work(2);
        for (int round = 0; round < 10; round++) {
            ledger.record(gateway.add("jobs", times(50, job("work", "{\"millis\":1}", "{}"))));
        }
        List<String> byStock = stock.finishedIds();
        workers.stop();

        assertThat(List.of(byStock, overHttp)).noneMatch(List::isEmpty);
        ledger.assertEachArrivedOnce(
                Stream.concat(byStock.stream(), overHttp.stream()).toList());
        assertThat(stock.errors()).isEmpty();
    }

    @Test
    void aLeaseWhoseReplyIsLostCostsNothing() {
        FaultProxy network = stack.proxyTo(redis);
        gateway = withQueues("jobs: { consume: { lease: 1h } }")
                .redis(network.url())
                .with("redis: { timeout: 500ms }")
                .start();
        leaseUpTo(1, "jobs");
        List<String> ids = gateway.add("jobs", times(3, job("work"))).ids();
        store.awaitEmptyOutbox();

        network.swallowReplyTo("stalled-check");
        assertThat(gateway.ask("POST /jobs/lease", "{\"max\":2}").outcome()).isEqualTo("503 unavailable");

        eventually(() -> assertThat(redis.waiting("jobs")).isEqualTo(ids));
        assertThat(eventsOf("jobs", ids.get(0))).containsExactly("added", "waiting", "active", "waiting");
        assertThat(redis.job("jobs", ids.get(0))).doesNotContainKeys("atm", "stc");
    }

    @Test
    void aWorkerThatHasHungUpGetsNoJob() throws IOException {
        gateway = withQueues("jobs: { consume: { lease: 1h } }").start();
        try (Socket worker =
                new Socket(InetAddress.getLoopbackAddress(), gateway.http().port())) {
            worker.getOutputStream()
                    .write(("POST /v1/queues/jobs/lease HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\n"
                                    + "Content-Length: %d\r\n\r\n%s")
                            .formatted(RunningGateway.TOKEN, WAIT.length(), WAIT)
                            .getBytes(UTF_8));
            eventually(() -> assertThat(redis.call("CLIENT", "LIST").toString()).contains("cmd=xread"));
        }
        String id = gateway.add("jobs", job("work")).id();

        assertThat(lease("jobs").get("id").asText()).isEqualTo(id);
    }

    @Test
    void workersEmptyAFullRedis() {
        gateway = withQueues("jobs: { defaults: { removeOnComplete: true } }").start();
        gateway.add("jobs", job("work"));
        redis.fillTo(110);
        JsonNode job = lease("jobs");

        assertThat(fields(settle("jobs/extend", job, "\"progress\":1,\"log\":\"l\""), "changed", "redisFull"))
                .isEqualTo("changed=1 redisFull=true");
        assertThat(fields(find("jobs", job.get("id").asText()), "progress", "logs"))
                .isEqualTo("progress=0 logs=[]");
        assertThat(settle("jobs/ack", job, "").get("changed").asInt()).isEqualTo(1);
    }

    @Test
    void aWaitingLeaseGetsJobsAgainAfterRedisRestarts() {
        gateway = withQueues("").start();
        Traffic waiting = waitWith("POST /jobs/lease", WAIT);
        redis.kill();
        assertThat(waiting.finish().get(0).outcome()).isEqualTo("503 unavailable");

        String id = gateway.add("jobs", job("work")).id();
        redis.start();
        store.awaitEmptyOutbox();
        eventually(() -> assertThat(leaseUpTo(1, "jobs").findValuesAsText("id")).containsExactly(id));
    }

    @Test
    void aNacksDelayReplacesTheBackoffAndJitterStaysInItsRange() {
        gateway = withQueues("").start();
        String jittered = "{\"attempts\":3,\"backoff\":{\"type\":\"exponential\",\"delay\":1000000,\"jitter\":0.5}}";
        List<String> ids = gateway.add("jobs", times(20, job("work", jittered))).ids();
        leaseUpTo(20, "jobs").forEach(job -> settle("jobs/nack", job, "\"delay\":\"1ms\""));
        ids.forEach(id -> settle("jobs/nack", awaitAttempt(2), "\"error\":\"again\""));

        assertThat(ids.stream()
                        .map(id -> find("jobs", id).get("delay").asLong())
                        .distinct())
                .hasSizeGreaterThan(10)
                .allMatch(delay -> delay >= 1_000_000 && delay <= 2_000_000);
    }

    private JsonNode awaitAttempt(int attempt) {
        JsonNode job = lease("jobs");
        assertThat(job.get("attempt").asInt()).isEqualTo(attempt);
        return job;
    }

    @Test
    void anOrderedGroupGoesOnWhenItsJobIsAcknowledged() {
        gateway = withQueues(
                        "jobs: { maxWaiting: 10, groups: { concurrency: 1 }, defaults: { removeOnComplete: true } }")
                .start();
        List<String> ids = gateway.add("jobs", times(3, job("work", "{\"group\":{\"id\":\"acme\"}}")))
                .ids();

        for (String id : ids) {
            JsonNode job = lease("jobs");
            assertThat(fields(find("jobs", id), "state", "group")).isEqualTo("state=\"active\" group=\"acme\"");
            assertThat(leaseUpTo(1, "jobs")).isEmpty();
            settle("jobs/ack", job, "");
        }
    }

    @Test
    void whatAnotherProducerHasSpoiltBlocksNoOtherJob() {
        gateway = withQueues("").start();
        List<String> ids = gateway.add("jobs", times(3, job("work"))).ids();
        redis.call("DEL", "bull:jobs:" + ids.get(0));
        redis.call(
                "HSET",
                "bull:jobs:" + ids.get(1),
                "data",
                "not json",
                "opts",
                "{",
                "parent",
                "[",
                "atm",
                "x",
                "ats",
                "x");

        JsonNode jobs = leaseUpTo(3, "jobs");
        assertThat(jobs.findValues("data")).map(JsonNode::toString).containsExactly("\"not json\"", "{}");
        jobs.forEach(job -> settle("jobs/ack", job, ""));
        assertThat(fields(gateway.answer("GET /jobs/counts"), "active", "completed"))
                .isEqualTo("active=0 completed=2");
    }

    @Test
    void aJobThatRedisRefusesToSettleStaysActiveAndCostsTheOthersNothing() {
        gateway = withQueues("").start();
        List<String> ids = gateway.add("jobs", times(4, job("work"))).ids();
        redis.call(
                "HSET",
                "bull:jobs:" + ids.get(1),
                "parent",
                "{\"id\":\"p\",\"queueKey\":\"odd\"}",
                "opts",
                "{\"removeOnComplete\":{\"age\":9,\"limit\":2.5}}");
        redis.call("SET", "odd:p:dependencies", "no set");
        redis.call("SET", "bull:jobs:" + ids.get(2) + ":logs", "no list");
        String receipts = "{\"receipts\":" + Jsons.write(leaseUpTo(4, "jobs").findValuesAsText("receipt"));

        assertThat(gateway.ask("POST /jobs/extend", receipts + ",\"log\":\"l\"}")
                        .outcome())
                .isEqualTo("503 unavailable");
        assertThat(find("jobs", ids.get(3)).get("logCount").asInt()).isEqualTo(1);
        redis.call("SET", "bull:jobs:completed", "no set");
        assertThat(gateway.ask("POST /jobs/ack", receipts + "}").outcome()).isEqualTo("503 unavailable");
        assertThat(redis.texts("LRANGE", "bull:jobs:active", 0, -1)).hasSameElementsAs(ids);
        redis.call("DEL", "bull:jobs:completed");

        assertThat(gateway.answer("POST /jobs/ack", receipts + "}").get("stale"))
                .isEmpty();
        assertThat(fields(gateway.answer("GET /jobs/counts"), "active", "completed"))
                .isEqualTo("active=0 completed=4");
        assertThat(gateway.log()).contains("Redis refused a step for a job of jobs");
    }

    @Test
    void aNackThatRedisRefusesCostsNoAttempt() {
        gateway = withQueues("").start();
        String id = gateway.add("jobs", job("work", "{\"attempts\":2,\"backoff\":60000}"))
                .id();
        JsonNode job = lease("jobs");

        redis.call("ACL", "SETUSER", "default", "-zrevrangebyscore");
        assertThat(gateway.ask("POST /jobs/nack", "{\"receipts\":[" + job.get("receipt") + "]}")
                        .outcome())
                .isEqualTo("503 unavailable");
        redis.call("ACL", "SETUSER", "default", "+zrevrangebyscore");
        settle("jobs/nack", job, "");

        assertThat(fields(find("jobs", id), "state", "attemptsMade")).isEqualTo("state=\"delayed\" attemptsMade=1");
    }

    /** BullMQ's `moveToWait` and its like leave the lock where it is, unless they are given its token. */
    @ParameterizedTest
    @CsvSource({"2, +lset", "50, +lset", "50, -lset"})
    void aJobThatOtherCodeHasMovedIsStaleAndTheRestLeaveFromTheMiddle(int batch, String rule) {
        gateway = withQueues("")
                .redis(redis.urlOfUser("worker", "~*", "+@all", rule))
                .start();
        List<String> ids = gateway.add("jobs", times(200, job("work"))).ids();
        List<String> receipts =
                leaseUpTo(200, "jobs").findValuesAsText("receipt").subList(120, 120 + batch);
        redis.call("LREM", "bull:jobs:active", 1, ids.get(120));
        redis.call("LPUSH", "bull:jobs:wait", ids.get(120));

        assertThat(gateway.answer("POST /jobs/ack", "{\"receipts\":" + Jsons.write(receipts) + "}")
                        .get("stale"))
                .map(JsonNode::asText)
                .containsExactly(receipts.get(0));
        assertThat(redis.waiting("jobs")).containsExactly(ids.get(120));
        assertThat(redis.texts("ZRANGE", "bull:jobs:completed", 0, -1))
                .containsExactlyInAnyOrderElementsOf(ids.subList(121, 120 + batch));
        assertThat(redis.texts("LRANGE", "bull:jobs:active", 0, -1))
                .hasSize(200 - batch)
                .containsAll(ids.subList(0, 120))
                .containsAll(ids.subList(120 + batch, 200));
    }

    @Test
    void aBatchOfNacksPromotesDelayedJobsOnce() {
        gateway = withQueues("").start();
        gateway.add("jobs", times(3, job("work", "{\"attempts\":2}")));
        String receipts = Jsons.write(leaseUpTo(3, "jobs").findValuesAsText("receipt"));
        for (int thousand = 0; thousand < 2; thousand++) {
            gateway.add("jobs", times(1000, job("due", "{\"delay\":1,\"timestamp\":1}")));
        }
        store.awaitEmptyOutbox();

        gateway.answer("POST /jobs/nack", "{\"receipts\":" + receipts + "}");
        assertThat(redis.number("ZCARD", "bull:jobs:delayed")).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ltrim", "srem", "mget"})
    void aUserThatLacksACommandLosesNoJob(String command) {
        gateway = withQueues("")
                .redis(redis.urlOfUser("older", "~*", "+@all", "-" + command))
                .start();
        List<String> ids = gateway.add("jobs", times(2, job("work"))).ids();

        Reply reply = gateway.ask("POST /jobs/lease", "{\"max\":2}");
        if (reply.isAcknowledgement()) {
            reply = gateway.ask(
                    "POST /jobs/ack",
                    "{\"receipts\":" + Jsons.write(reply.json().findValuesAsText("receipt")) + "}");
        }

        assertThat(reply.outcome()).isEqualTo("503 unavailable");
        assertThat(Stream.concat(
                        redis.waiting("jobs").stream(), redis.texts("LRANGE", "bull:jobs:active", 0, -1).stream()))
                .containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void otherTypesOfQueueAndMadeUpReceiptsAreRefused() {
        gateway = withQueues("").start();

        assertThat(gateway.ask("POST /events/lease", "").outcome()).isEqualTo("400 unsupported");
        assertThat(gateway.ask("POST /jobs/ack", "{\"receipts\":[\"1\"]}").outcome())
                .isEqualTo("400 bad_request");
        assertThat(gateway.ask("POST /jobs/ack", "{\"receipts\":[\"" + "0".repeat(32) + ":\\ud800\"]}")
                        .outcome())
                .isEqualTo("400 bad_request");
        assertThat(gateway.answer("POST /jobs/ack", "{\"receipts\":[\"" + "0".repeat(32) + ":meta\"]}")
                        .get("stale"))
                .hasSize(1);
    }
}
