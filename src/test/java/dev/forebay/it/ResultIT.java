package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.Jobs;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.Traffic;
import dev.forebay.fixture.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Waiting for a job's result with {@code ?wait=}. */
@OnEachOutbox
class ResultIT extends WorkerTest {
    private static final String REMOVED = "{\"jobId\":\"one\",\"removeOnComplete\":true,\"removeOnFail\":true}";

    /** Starts workers that complete each job with one of its own fields. */
    private Traffic echoing(String field) {
        return stack.keepSending(2, () -> {
            Reply reply = gateway.ask("POST /jobs/lease", "{\"max\":10,\"wait\":\"200ms\"}");
            reply.json().get("jobs").forEach(job -> settle("jobs/ack", job, "\"result\":" + job.get(field)));
            return reply;
        });
    }

    @Test
    void addingAnswersWithTheResultOfAJobThatIsRemoved() {
        gateway = withQueues("").start();
        Traffic adding = waitWith("POST /jobs/jobs?wait=60s", job("work", REMOVED));
        settle("jobs/ack", lease("jobs"), "\"result\":{\"total\":12345678901234567890}");

        Reply reply = adding.finish().get(0);
        assertThat(reply.outcome()).isEqualTo("201 enqueued");
        assertThat(fields(reply.json(), "id", "state", "returnvalue"))
                .isEqualTo("id=\"one\" state=\"completed\" returnvalue={\"total\":12345678901234567890}");
    }

    @Test
    void aLookupFindsTheResultOfAJobThatWasRemovedBeforeItCame() {
        gateway = withQueues("").start();
        gateway.add("jobs", job("work", REMOVED));
        settle("jobs/give-up", lease("jobs"), "\"error\":\"no card\"");
        gateway.add("jobs", times(100, job("later")));

        assertThat(gateway.ask("GET /jobs/jobs/one", "").outcome()).isEqualTo("404 unknown_job");
        assertThat(fields(awaitEnd("jobs", "one"), "state", "failedReason", "removed"))
                .isEqualTo("state=\"failed\" failedReason=\"no card\" removed=true");
        assertThat(gateway.ask("GET /jobs/jobs/never?wait=60s", "").outcome()).isEqualTo("404 unknown_job");
    }

    @Test
    void anEarlierJobWithTheIdGivesNoResult() {
        gateway = withQueues("").start();
        gateway.add("jobs", job("work", REMOVED));
        settle("jobs/ack", lease("jobs"), "\"result\":1");

        assertThat(gateway.ask("POST /jobs/jobs?wait=100ms", job("work", REMOVED))
                        .json()
                        .get("state")
                        .asText())
                .isEqualTo("waiting");
        Traffic waiting = waitWith("GET /jobs/jobs/one?wait=60s", "");
        gateway.answer("DELETE /jobs/jobs/one");
        assertThat(waiting.finish().get(0).outcome()).isEqualTo("404 unknown_job");
    }

    @Test
    void aDeferredJobThatIsCancelledDoesNotGetAnEarlierJobsResult() {
        gateway = withQueues("jobs: { outbox: always }").start();
        gateway.add("jobs", job("work", REMOVED));
        settle("jobs/ack", lease("jobs"), "\"result\":1");
        store.awaitEmptyOutbox();
        answer(gateway, "POST /queues/jobs/pause");
        awaitClock(System.currentTimeMillis() + 100);

        Traffic adding = waitWith("POST /jobs/jobs?wait=3s", job("work", REMOVED));
        eventually(() -> assertThat(store.outboxSize()).isEqualTo(1));
        gateway.answer("DELETE /jobs/jobs/one");
        assertThat(adding.finish().get(0).json().get("state").asText()).isIn("unknown", "deferred");
    }

    @Test
    void aDeferredJobDoesNotGetTheResultOfAnEarlierOneThatEndsMeanwhile() {
        gateway = withQueues("jobs: { outbox: always }").start();
        gateway.add("jobs", job("work", REMOVED));
        JsonNode earlier = lease("jobs");
        store.awaitEmptyOutbox();
        answer(gateway, "POST /queues/jobs/pause");
        awaitClock(System.currentTimeMillis() + 100);

        Traffic adding = waitWith("POST /jobs/jobs?wait=3s", job("work", REMOVED));
        eventually(() -> assertThat(store.outboxSize()).isEqualTo(1));
        settle("jobs/ack", earlier, "\"result\":1");
        awaitClock(System.currentTimeMillis() + 500);
        gateway.answer("DELETE /jobs/jobs/one");
        assertThat(adding.finish().get(0).json().get("state").asText()).isIn("unknown", "deferred");
    }

    @Test
    void aLaterJobWithTheIdDoesNotTakeOverAWait() {
        gateway = withQueues("jobs: { outbox: always }").start();
        Traffic adding = waitWith("POST /jobs/jobs?wait=5s", job("first", REMOVED));
        JsonNode first = lease("jobs");
        store.awaitEmptyOutbox();
        Traffic looking = stack.send(1, 1, n -> gateway.ask("GET /jobs/jobs/one?wait=5s", ""));
        answer(gateway, "POST /queues/jobs/pause");
        awaitClock(System.currentTimeMillis() + 500);

        gateway.add("jobs", job("second", REMOVED));
        settle("jobs/ack", first, "\"result\":1");
        assertThat(Stream.of(adding, looking))
                .map(waiting -> fields(waiting.finish().get(0).json(), "state", "returnvalue"))
                .containsOnly("state=\"completed\" returnvalue=1");
    }

    @Test
    void callersThatContendForAnIdGetTheirOwnResult() {
        gateway = withQueues("").start();
        Traffic worker = echoing("name");

        List<Boolean> gotOwn = Collections.synchronizedList(new ArrayList<>());
        stack.send(4, 1000, n -> {
                    String options = "{\"timestamp\":" + (n + 1) + "," + REMOVED.substring(1);
                    Reply reply = gateway.ask("POST /jobs/jobs?wait=60s", job("caller-" + n, options));
                    if (reply.outcome().equals("201 enqueued")) {
                        gotOwn.add(reply.json().path("returnvalue").asText().equals("caller-" + n));
                    }
                    return reply;
                })
                .finish();
        worker.stop();
        assertThat(gotOwn).containsOnly(true);
    }

    @Test
    void anIdCanBeUsedAgainAtOnce() {
        gateway = withQueues("").start();
        Traffic worker = echoing("name");

        for (int n = 0; n < 300; n++) {
            JsonNode reply = gateway.ask("POST /jobs/jobs?wait=60s", job("turn-" + n, REMOVED))
                    .json();
            assertThat(reply.path("returnvalue").asText()).as("%s", reply).isEqualTo("turn-" + n);
        }
        worker.stop();
    }

    private Reply addWithKey(String query) {
        return gateway.post(
                "/v1/queues/jobs/jobs" + query,
                job("work", "{\"removeOnComplete\":true}"),
                "Idempotency-Key",
                "order-7");
    }

    @Test
    void aDeferredRepeatOfAKeyGetsTheResultOfAJobThatIsGone() {
        gateway = withQueues("jobs: { outbox: always }").start();
        addWithKey("");
        settle("jobs/ack", lease("jobs"), "\"result\":1");
        awaitClock(System.currentTimeMillis() + 100);

        assertThat(fields(addWithKey("?wait=60s").json(), "state", "returnvalue"))
                .isEqualTo("state=\"completed\" returnvalue=1");
    }

    @Test
    void aJobOfTheKeysEarlierWindowGivesNoResult() {
        gateway = withQueues("jobs: { outbox: always, idempotencyWindow: 1s }").start();
        String id = addWithKey("").id();
        settle("jobs/ack", lease("jobs"), "\"result\":1");
        store.awaitEmptyOutbox();
        answer(gateway, "POST /queues/jobs/pause");
        awaitClock(System.currentTimeMillis() + 1100);

        Traffic adding = stack.send(1, 1, n -> addWithKey("?wait=3s"));
        eventually(() -> assertThat(store.outboxSize()).isEqualTo(1));
        gateway.answer("DELETE /jobs/jobs/" + id);
        assertThat(adding.finish().get(0).json().get("state").asText()).isIn("unknown", "deferred");
    }

    @Test
    void aDeferredJobsWaitOutlastsAJobThatOvertakesIt() {
        gateway = withQueues("jobs: { outbox: always }").start();
        BullMq producer = stack.bullMq("jobs");
        answer(gateway, "POST /queues/jobs/pause");
        Traffic adding = waitWith("POST /jobs/jobs?wait=60s", job("own", REMOVED));

        producer.queue("add", "other", Map.of(), Map.of("jobId", "one", "removeOnComplete", true));
        JsonNode other = lease("jobs");
        awaitClock(System.currentTimeMillis() + 300);
        settle("jobs/ack", other, "\"result\":1");
        awaitClock(System.currentTimeMillis() + 300);
        answer(gateway, "POST /queues/jobs/resume");
        JsonNode own = lease("jobs");
        awaitClock(System.currentTimeMillis() + 300);
        settle("jobs/ack", own, "\"result\":2");

        assertThat(fields(adding.finish().get(0).json(), "state", "returnvalue"))
                .isEqualTo("state=\"completed\" returnvalue=2");
    }

    @Test
    void theWaitGoesOnThroughRetriesOfAStockWorker() {
        gateway = withQueues("").start();
        stack.bullMq("jobs").work();
        String id = gateway.add("jobs", job("work", "{\"failures\":2,\"logs\":1}", "{\"attempts\":3,\"backoff\":50}"))
                .id();

        assertThat(fields(awaitEnd("jobs", id), "state", "attemptsMade", "logCount"))
                .isEqualTo("state=\"completed\" attemptsMade=3 logCount=3");
    }

    @Test
    void theWaitGoesOnThroughTheOutbox() {
        FaultProxy network = stack.proxyTo(redis);
        gateway = withQueues("").redis(network.url()).start();
        stack.bullMq("jobs").work();
        cutOff(gateway, network);

        assertThat(fields(gateway.ask("POST /jobs/jobs?wait=50ms", job("work")).json(), "status", "state"))
                .isEqualTo("status=\"deferred\" state=\"deferred\"");
        Traffic adding = stack.send(1, 1, n -> gateway.ask("POST /jobs/jobs?wait=60s", job("work", REMOVED)));
        eventually(() -> assertThat(store.outboxSize()).isEqualTo(2));
        network.restore();

        assertThat(fields(adding.finish().get(0).json(), "status", "state"))
                .isEqualTo("status=\"deferred\" state=\"completed\"");
    }

    @Test
    void aRepeatWaitsForTheJobThatItRepeats() {
        gateway = withQueues("").start();
        String once = job("work", "{\"deduplication\":{\"id\":\"d\"},\"removeOnComplete\":true}");
        String id = gateway.add("jobs", once).id();
        Traffic repeat = waitWith("POST /jobs/jobs?wait=60s", once);
        settle("jobs/ack", lease("jobs"), "\"result\":7");

        assertThat(fields(repeat.finish().get(0).json(), "id", "status", "returnvalue"))
                .isEqualTo("id=\"" + id + "\" status=\"duplicate\" returnvalue=7");
    }

    @Test
    void aClientThatOnlyProducesGetsNoResultOfAnothersJob() {
        gateway = withQueues("")
                .with("clients: { shop: { tokens: [shop-token], produce: [jobs] } }")
                .start();
        gateway.add("jobs", Jobs.jobWithId("payroll"));
        settle("jobs/ack", lease("jobs"), "\"result\":1");
        stack.bullMq("jobs").work();
        Function<String, String> addAsShop = id -> fields(
                gateway.http()
                        .post("/v1/queues/jobs/jobs?wait=60s", Jobs.jobWithId(id), "Authorization", "Bearer shop-token")
                        .json(),
                "state",
                "withheld");

        assertThat(addAsShop.apply("payroll")).isEqualTo("state=\"completed\" withheld=[\"returnvalue\"]");
        assertThat(addAsShop.apply("own")).isEqualTo("state=\"completed\" withheld=null");
    }

    @Test
    void waitsOnManyQueuesLeaveFewConnections() {
        gateway = withQueues("'t-*': {}").start();
        for (int queue = 0; queue < 100; queue++) {
            assertThat(gateway.ask("GET /t-" + queue + "/jobs/none?wait=1s", "").status())
                    .isEqualTo(404);
        }

        Waits.within(
                Duration.ofSeconds(20),
                () -> assertThat(redis.call("CLIENT", "LIST").toString().lines())
                        .hasSizeLessThan(60));
    }

    @Test
    void eachOfManyCallersGetsItsOwnResult() {
        gateway = withQueues("jobs: { defaults: { removeOnComplete: true } }").start();
        Traffic worker = echoing("id");

        assertThat(stack.send(20, 300, n -> gateway.ask("POST /jobs/jobs?wait=60s", job("work")))
                        .finish())
                .allSatisfy(reply ->
                        assertThat(reply.json().path("returnvalue").asText()).isEqualTo(reply.id()));
        worker.stop();
    }

    @Test
    void aWaitThatCannotBeKeptIsRefusedBeforeAnythingIsStored() {
        gateway = withQueues("").start();

        assertThat(Stream.of("5", "61s", "soon", "-1s", "", "1s&wait=2s"))
                .map(wait ->
                        gateway.ask("POST /jobs/jobs?wait=" + wait, job("work")).outcome())
                .containsOnly("400 bad_request");
        assertThat(gateway.ask("POST /jobs/jobs?wait=1s", times(2, job("work"))).body())
                .contains("one job");
        assertThat(gateway.ask("POST /events/jobs?wait=1s", job("work")).outcome())
                .isEqualTo("400 unsupported");
        assertThat(redis.waiting("jobs")).isEmpty();
        assertThat(gateway.ask("POST /jobs/jobs?developer=ada", job("work")).outcome())
                .isEqualTo("201 enqueued");
    }
}
