package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.Reply;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Schedulers as time passes. {@link WorkerDifferentialIT} compares their keys, and {@link CronDifferentialIT} their times. */
class SchedulerIT extends WorkerTest {
    private static long dueOf(String jobId) {
        return Long.parseLong(jobId.substring(jobId.lastIndexOf(':') + 1));
    }

    @Test
    void aScheduleRunsToItsLimitWithOnlyHttpWorkers() {
        gateway = withQueues("jobs: { defaults: { attempts: 2 } }").start();
        JsonNode made =
                gateway.answer("PUT /jobs/schedulers/tick", "{\"every\":200,\"limit\":3,\"template\":{\"data\":[1]}}");
        long first = made.get("next").asLong();

        assertThat(made.get("template")).hasToString("{\"name\":\"tick\",\"data\":[1],\"opts\":{\"attempts\":2}}");
        for (int run = 0; run < 3; run++) {
            JsonNode job = lease("jobs");
            long due = dueOf(job.get("id").asText());
            assertThat((due - first) % 200).isZero();
            assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(due);
            assertThat(find("jobs", job.get("id").asText()).get("state").asText())
                    .isEqualTo("active");
            // A retry of a scheduler's job makes no further one.
            settle("jobs/nack", job, "\"delay\":\"1h\"");
        }
        assertThat(gateway.answer("POST /jobs/lease", "{\"wait\":\"500ms\"}").get("jobs"))
                .isEmpty();
        assertThat(gateway.answer("GET /jobs/schedulers/tick")
                        .get("iterationCount")
                        .asInt())
                .isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource(Version.class)
    void eitherSideGoesOnWithTheOthersSchedule(Version version) {
        gateway = withQueues("theirs: {}").start();
        BullMq producer = stack.bullMq(version, "theirs");
        producer.queue(
                "upsertJobScheduler",
                "tick",
                Map.of("pattern", "* * * * * *", "tz", "EST", "immediately", true),
                Map.of("name", "n"));
        gateway.answer(
                "PUT /jobs/schedulers/tick",
                "{\"pattern\":\"* * * * * *\",\"tz\":\"europe/berlin\",\"limit\":3,\"immediately\":true}");
        BullMq worker = stack.bullMq(version, "jobs").work();

        List<Long> leased = Stream.generate(
                        () -> dueOf(lease("theirs").get("id").asText()))
                .limit(3)
                .toList();
        eventually(() -> assertThat(worker.runs()).hasSize(3));

        assertThat(leased).isSorted().doesNotHaveDuplicates();
        assertThat(leased.subList(1, 3)).allMatch(due -> due % 1000 == 0);
        assertThat(worker.finish()).hasSize(3);
        assertThat(worker.errors()).isEmpty();
        assertThat(producer.queue("getJobScheduler", "tick").get("next"))
                .isEqualTo(gateway.answer("GET /theirs/schedulers/tick").get("next"));
    }

    @Test
    void aRepeatableJobOfVersion5KeepsItsData() {
        gateway = withQueues("").start();
        stack.bullMq(Version.V5, "jobs")
                .queue("add", "n", Map.of("customer", 42), Map.of("repeat", Map.of("every", 100)));

        assertThat(Stream.generate(() -> lease("jobs").get("data").toString()).limit(3))
                .containsOnly("{\"customer\":42}");
    }

    @Test
    void timesThatWereMissedAreSkipped() {
        gateway = withQueues("").start();
        long first = gateway.answer("PUT /jobs/schedulers/tick", "{\"every\":100}")
                .get("next")
                .asLong();
        awaitClock(first + 550);

        assertThat(leaseUpTo(10, "jobs")).hasSize(1);
        long next = gateway.answer("GET /jobs/schedulers/tick").get("next").asLong();
        assertThat(next - first).isGreaterThan(500).matches(gap -> gap % 100 == 0);
    }

    @Test
    void aLeaseThatCannotMakeTheNextJobGivesItsOwnBack() {
        FaultProxy network = stack.proxyTo(redis);
        gateway = withQueues("jobs: { consume: { lease: 1h } }")
                .redis(network.url())
                .with("redis: { timeout: 500ms }")
                .start();
        String id = gateway.answer("PUT /jobs/schedulers/tick", "{\"every\":\"1h\"}")
                .get("jobId")
                .asText();

        network.holdWriteOf("\"count\":2");
        assertThat(gateway.ask("POST /jobs/lease", "").status()).isEqualTo(503);
        eventually(() -> assertThat(leaseUpTo(1, "jobs").findValuesAsText("id")).containsExactly(id));
        assertThat(gateway.answer("GET /jobs/schedulers/tick").get("next").asLong())
                .isEqualTo(dueOf(id) + 3_600_000);
    }

    @Test
    void aPatternThatOnlyItsProducerCanReadIsReported() {
        gateway = withQueues("").start();
        stack.bullMq("jobs").queue("upsertJobScheduler", "tick", Map.of("pattern", "H * * * *", "immediately", true));

        lease("jobs");
        assertThat(gateway.log()).contains("The scheduler tick of jobs makes no further job");
        assertThat(gateway.metric("forebay_worker_jobs_total", "event=schedule_ended"))
                .isEqualTo(1);
    }

    @Test
    void schedulersAreListedSoonestFirstInPages() {
        gateway = withQueues("").start();
        for (String year : List.of("2037", "2035", "2036")) {
            gateway.answer(
                    "PUT /jobs/schedulers/y:%C3%A9%2F" + year,
                    "{\"every\":\"1d\",\"startDate\":\"" + year + "-01-02\"}");
        }

        JsonNode page = gateway.answer("GET /jobs/schedulers?limit=2");
        JsonNode rest =
                gateway.answer("GET /jobs/schedulers?after=" + page.get("next").asText());
        assertThat(page.findValuesAsText("id")).containsExactly("y:é/2035", "y:é/2036");
        assertThat(rest.findValuesAsText("id")).containsExactly("y:é/2037");
        assertThat(rest.get("next").isNull()).isTrue();
    }

    @Test
    void aMistakeNamesItsFieldAndLeavesTheSchedulerAsItWas() {
        gateway = withQueues("").start();
        JsonNode before = gateway.answer("PUT /jobs/schedulers/tick", "{\"pattern\":\"@yearly\"}");
        Map<String, String> mistakes = Map.of(
                "{}", "either pattern or every",
                "{\"pattern\":\"61 * * * *\"}", "pattern",
                "{\"pattern\":\"@daily\",\"tz\":\"+02:00\"}", "tz",
                "{\"pattern\":\"0 0 1 1 *\",\"startDate\":\"2036-02-01\",\"endDate\":\"2036-03-01\"}",
                        "no time before endDate",
                "{\"every\":0}", "every",
                "{\"every\":1000,\"endDate\":\"1960-01-01\"}", "endDate has passed",
                "{\"every\":1000,\"startDate\":\"soon\"}", "startDate",
                "{\"every\":1000,\"startDate\":1,\"immediately\":true}", "immediately",
                "{\"every\":1000,\"template\":{\"opts\":{\"jobId\":\"a\"}}}", "template.opts.jobId",
                "{\"every\":1000,\"template\":{\"opts\":{\"priority\":-1}}}", "template.opts.priority");

        mistakes.forEach((body, named) -> {
            Reply reply = gateway.ask("PUT /jobs/schedulers/tick", body);
            assertThat(reply.status()).as(body).isEqualTo(400);
            assertThat(reply.json().get("detail").asText()).contains(named);
        });
        assertThat(gateway.ask("PUT /jobs/schedulers/tick:" + before.get("next"), "{\"every\":1000}")
                        .outcome())
                .isEqualTo("409 wrong_state");
        assertThat(gateway.ask("PUT /events/schedulers/tick", "{\"every\":1000}")
                        .outcome())
                .isEqualTo("400 unsupported");
        assertThat(gateway.answer("GET /jobs/schedulers").get("schedulers")).containsExactly(before);
    }
}
