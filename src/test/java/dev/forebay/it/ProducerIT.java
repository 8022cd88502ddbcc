package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.jobOfSize;
import static dev.forebay.fixture.Jobs.jobWithId;
import static dev.forebay.fixture.Jobs.times;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Http;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The producer API against real stores. */
@OnEachOutbox
class ProducerIT extends IntegrationTest {
    @Test
    void repeatedJobIdIsReportedAsDuplicateAndTheFirstDataWins() {
        RunningGateway gateway = stack.gateway().start();

        Reply first = gateway.add("jobs", job("work", "1", "{\"jobId\":\"order-7\"}"));
        Reply second = gateway.add("jobs", job("work", "2", "{\"jobId\":\"order-7\"}"));
        Reply mixed = gateway.add("jobs", array(jobWithId("order-7"), jobWithId("order-8"), jobWithId("order-8")));

        assertThat(first.outcome()).isEqualTo("201 enqueued");
        assertThat(second.outcome()).isEqualTo("200 duplicate");
        assertThat(mixed.status()).isEqualTo(201);
        assertThat(mixed.each("status")).containsExactly("duplicate", "enqueued", "duplicate");
        assertThat(mixed.each("index")).containsExactly("0", "1", "2");
        assertThat(redis.waiting("jobs")).containsExactly("order-7", "order-8");
        assertThat(redis.job("jobs", "order-7")).containsEntry("data", "1");
    }

    @Test
    void deferredJobMayTurnOutDuplicateAtReplay() {
        RunningGateway gateway = stack.gateway().start();
        gateway.add("jobs", job("work", "1", "{\"jobId\":\"order-7\"}"));
        redis.kill();
        assertThat(gateway.add("jobs", job("work", "2", "{\"jobId\":\"order-7\"}"))
                        .status())
                .isEqualTo(202);

        redis.start();

        gateway.awaitMetric(1, "forebay_outbox_drained_total", "queue=jobs", "result=duplicate");
        store.awaitEmptyOutbox();
        assertThat(redis.waiting("jobs")).containsExactly("order-7");
        assertThat(redis.job("jobs", "order-7")).containsEntry("data", "1");
    }

    @Test
    void jobIdThatWouldHarmTheQueueIsRefusedWithRedisUpOrDown() {
        RunningGateway gateway = stack.gateway().start();
        Runnable allRefused =
                () -> assertThat(List.of("123", "a:b", "meta", "delayed")).allSatisfy(id -> {
                    Reply reply = gateway.add("jobs", jobWithId(id));
                    assertThat(reply.outcome()).isEqualTo("400 invalid_job");
                    assertThat(reply.json().path("field").asText()).isEqualTo("opts.jobId");
                });

        allRefused.run();
        assertNothingStored();
        redis.kill();
        allRefused.run();
        assertThat(store.outboxSize()).isZero();
    }

    @Test
    void badInputGetsProblemAndStoresNothing() {
        RunningGateway gateway =
                stack.gateway().with("server: { maxBodySize: 100KB }").start();

        assertProblem(gateway.add("jobs", "{\"name\":"), "400 invalid_json");
        assertProblem(gateway.add("jobs", job("work", "[".repeat(1000) + "]".repeat(1000), "{}")), "400 invalid_json");
        assertProblem(gateway.add("jobs", array(job("work"), job("work", "{\"delay\":true}"))), "400 invalid_job");
        assertProblem(gateway.add("jobs", job("work", "{\"repeat\":{}}")), "400 invalid_job");
        assertProblem(gateway.add("events", job("work", "{\"attempts\":3}")), "400 invalid_job");
        assertProblem(gateway.add("jobs", times(1001, job("work"))), "400 too_many_jobs");
        assertProblem(gateway.add("jobs", jobOfSize(101 * 1024)), "413 body_too_large");
        assertProblem(gateway.add("missing", job("work")), "404 unknown_queue");

        assertNothingStored();
    }

    @Test
    void tokenProducesOnlyToItsOwnQueues() {
        RunningGateway gateway = stack.gateway().with("""
                queues: { "emails-*": {} }
                clients: { mailer: { tokens: [the-mailer-token], produce: ["emails-*"] } }
                """).start();
        Http http = gateway.http();
        String[] mailer = {"Authorization", "Bearer the-mailer-token"};

        assertProblem(http.post("/v1/queues/jobs/jobs", job("work")), "401 unauthorized");
        assertProblem(
                http.post("/v1/queues/jobs/jobs", job("work"), "Authorization", "Bearer wrong"), "401 unauthorized");
        assertProblem(http.post("/v1/queues/jobs/jobs", job("work"), mailer), "403 forbidden");
        assertNothingStored();

        String id = http.post("/v1/queues/emails-eu/jobs", job("work"), mailer).id();
        assertThat(redis.waiting("emails-eu")).containsExactly(id);
    }

    @Test
    void queuesOfOnePatternReplayApartAndShareOneMetricLabel() {
        RunningGateway gateway =
                stack.gateway().with("queues: { 'emails-*': {} }").start();
        redis.kill();
        String europe = gateway.add("emails-eu", job("work")).id();
        String america = gateway.add("emails-us", job("work")).id();
        gateway.awaitMetric(2, "forebay_outbox_pending", "queue=emails-*", "cause=fault");

        redis.start();

        store.awaitEmptyOutbox();
        assertThat(redis.waiting("emails-eu")).containsExactly(europe);
        assertThat(redis.waiting("emails-us")).containsExactly(america);
        assertThat(gateway.admin().get("/metrics").body()).doesNotContain("emails-eu");
    }

    private static void assertProblem(Reply reply, String outcome) {
        assertThat(reply.outcome()).isEqualTo(outcome);
        assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        assertThat(reply.json().path("detail").asText()).isNotEmpty();
    }

    private void assertNothingStored() {
        assertThat(redis.texts("KEYS", "*")).allMatch(key -> key.startsWith("forebay:"));
        assertThat(store.outboxSize()).isZero();
    }
}
