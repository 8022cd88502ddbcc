package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.Jobs;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Reply;
import dev.forebay.job.Flow;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises, for a flow as a whole. {@link WorkerDifferentialIT} compares its keys with BullMQ's. */
@OnEachOutbox
class FlowIT extends WorkerTest {
    private static final String EXACT = "{\"big\": 12345678901234567890, \"é\\u0000\":[], \"s\":\"\\ud800\"}";
    private static final String FLOW =
            node("whole", "jobs", "{}", node("a", "parts", "{}", node("deep", "jobs", "{}")), node("b", "parts", "{}"));

    private static String node(String name, String queue, String options, String... children) {
        return "{\"name\":\"%s\",\"queueName\":\"%s\",\"data\":%s,\"opts\":%s,\"children\":[%s]}"
                .formatted(name, queue, EXACT, options, String.join(",", children));
    }

    private Reply add(String flow, String... headers) {
        return gateway.post("/v1/flows", flow, headers);
    }

    private List<String> addedNames() {
        return Stream.of("jobs", "parts")
                .flatMap(queue -> redis.entries("bull:" + queue + ":events").stream())
                .filter(event -> event.get("event").equals("added"))
                .map(event -> event.get("name"))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(Version.class)
    void aDeferredFlowRunsOnStockWorkersChildrenFirst(Version version) {
        FaultProxy network = stack.proxyTo(redis);
        gateway = withQueues("parts: {}").redis(network.url()).start();
        cutOff(gateway, network);
        Reply reply = add(FLOW);

        assertThat(reply.outcome()).isEqualTo("202 deferred redis_unavailable");
        assertThat(store.outboxSize()).isEqualTo(1);
        assertThat(gateway.ask("GET /jobs/jobs/" + reply.id(), "").body())
                .contains("\"data\":" + EXACT)
                .doesNotContain("children");
        network.restore();
        store.awaitEmptyOutbox();

        assertThat(redis.job("jobs", reply.id()))
                .containsEntry("data", EXACT)
                .containsEntry("opts", "{\"attempts\":0}");
        assertThat(redis.job(
                        "jobs", reply.json().at("/children/0/children/0/id").asText()))
                .containsEntry("data", EXACT)
                .containsEntry("name", "deep");
        BullMq jobs = stack.bullMq(version, "jobs").work();
        throughout(
                Duration.ofMillis(200),
                () -> assertThat(find("jobs", reply.id()).get("state").asText()).isEqualTo("waiting-children"));
        stack.bullMq(version, "parts").work();
        assertThat(awaitEnd("jobs", reply.id()).get("state").asText()).isEqualTo("completed");
        assertThat(jobs.finish()).map(BullMq.Run::name).containsExactly("deep", "whole");
    }

    @Test
    void aParentGetsWhatBecameOfItsChildren() {
        gateway = withQueues("parts: {}").start();
        add(node(
                "whole",
                "jobs",
                "{}",
                node("a", "parts", "{\"jobId\":\"a\"}"),
                node("b", "parts", "{\"jobId\":\"b\",\"ignoreDependencyOnFailure\":true}")));
        settle("parts/ack", lease("parts"), "\"result\":[1]");
        settle("parts/nack", lease("parts"), "\"error\":\"no\"");

        assertThat(fields(lease("jobs"), "childrenValues", "ignoredChildrenFailures"))
                .isEqualTo("childrenValues={\"bull:parts:a\":[1]} ignoredChildrenFailures={\"bull:parts:b\":\"no\"}");
    }

    @Test
    void anAckSaysWhenAParentsChildrenKeptItFromCompleting() {
        gateway = withQueues("parts: {}").start();
        String id = add(node(
                        "whole",
                        "jobs",
                        "{}",
                        node("a", "parts", "{\"continueParentOnFailure\":true}"),
                        node("b", "parts", "{}")))
                .id();
        settle("parts/give-up", lease("parts"), "");
        JsonNode parent = lease("jobs");

        assertThat(settle("jobs/ack", parent, "").get("unfinished")).containsExactly(parent.get("receipt"));
        assertThat(find("jobs", id).get("failedReason").asText()).contains("children");
    }

    @Test
    void aFlowWhoseReplyIsLostEntersOnce() {
        FaultProxy network = stack.proxyTo(redis);
        gateway = withQueues("parts: {}")
                .redis(network.url())
                .with("redis: { timeout: 500ms }")
                .start();
        awaitDirectWrites(gateway, "jobs");
        Fault lost = network.swallowReplyTo("deep").thenCut();
        Reply reply = add(FLOW);
        lost.awaitReply();
        // Workers remove the flow, so only the receipt can tell that it has been there.
        redis.call("DEL", redis.texts("KEYS", "bull:*:*-*-*").toArray());
        network.restore();
        store.awaitEmptyOutbox();

        assertThat(reply.status()).isEqualTo(202);
        assertThat(addedNames())
                .filteredOn(name -> !name.equals("work"))
                .containsExactlyInAnyOrder("whole", "a", "b", "deep");
    }

    @Test
    void aRepeatAddsNothingAndIsToldTheSameIds() {
        gateway = withQueues("parts: {}").start();
        Reply first = add(FLOW, "Idempotency-Key", "k");
        Reply again = add(FLOW, "Idempotency-Key", "k");
        String named = node("named", "jobs", "{\"jobId\":\"root\"}", node("child", "parts", "{}"));

        assertThat(again.outcome()).isEqualTo("200 duplicate");
        assertThat(again.json().findValues("id"))
                .hasSize(4)
                .isEqualTo(first.json().findValues("id"));
        assertThat(add(named).outcome()).isEqualTo("201 enqueued");
        assertThat(add(named).json().get("children")).hasToString("[{\"queue\":\"parts\",\"status\":\"duplicate\"}]");
        assertThat(addedNames()).hasSize(6);
    }

    @Test
    void aKeyThatIsUsedAgainAfterItsWindowMakesANewFlow() {
        gateway = withQueues("jobs: { idempotencyWindow: 1ms }, parts: {}").start();
        String flow = node("whole", "jobs", "{}", node("a", "parts", "{}"));
        add(flow, "Idempotency-Key", "k");
        settle("parts/ack", lease("parts"), "");
        awaitClock(System.currentTimeMillis() + 10);
        Reply second = add(flow, "Idempotency-Key", "k");

        assertThat(second.outcome()).isEqualTo("201 enqueued");
        assertThat(find("jobs", second.id()).get("state").asText()).isEqualTo("waiting-children");
        assertThat(find("parts", second.json().at("/children/0/id").asText())
                        .get("state")
                        .asText())
                .isEqualTo("waiting");
        settle("parts/ack", lease("parts"), "");
        assertThat(leaseUpTo(5, "jobs")).hasSize(2);
    }

    @Test
    void aJobThatIsThereBecomesAChildUnlessItHasAParent() {
        gateway = withQueues("parts: {}").start();
        gateway.add("parts", Jobs.array(Jobs.jobWithId("done"), Jobs.jobWithId("waits")));
        settle("parts/ack", lease("parts"), "\"result\":1");
        String done = node("x", "parts", "{\"jobId\":\"done\"}");
        String waits = node("x", "parts", "{\"jobId\":\"waits\"}");

        assertThat(add(node("first", "jobs", "{}", done)).outcome()).isEqualTo("201 enqueued");
        assertThat(lease("jobs").get("childrenValues")).hasToString("{\"bull:parts:done\":1}");
        add(node("second", "jobs", "{}", waits)).id();
        List<String> before = addedNames();
        assertThat(add(node("third", "jobs", "{}", node("new", "parts", "{}"), waits))
                        .outcome())
                .isEqualTo("400 invalid_flow");
        assertThat(addedNames()).isEqualTo(before);
        assertThat(store.outboxSize()).isZero();
        settle("parts/ack", lease("parts"), "");
        assertThat(lease("jobs").get("name").asText()).isEqualTo("second");
    }

    @Test
    void aFlowThatRedisCannotTakeWholeIsKeptWhole() {
        gateway = withQueues("parts: {}").start();
        redis.call("SET", "bull:parts:wait", "not a list");
        assertThat(add(FLOW).outcome()).isEqualTo("200 parked wrong_key_type");
        redis.call("DEL", "bull:parts:wait");
        assertThat(redis.texts("KEYS", "bull:*")).isEmpty();

        RedisStore.Ballast ballast = redis.fillTo(110);
        assertThat(add(FLOW).status()).isEqualTo(202);
        assertThat(redis.texts("KEYS", "bull:*")).isEmpty();
        ballast.remove();
        answer(gateway, "POST /outbox/retry?queue=jobs");
        store.awaitEmptyOutbox();
        assertThat(addedNames()).hasSize(8);
    }

    @Test
    void aFlowExpiresWithItsShortestLivedQueueAndCanBeCancelled() {
        FaultProxy network = stack.proxyTo(redis);
        gateway = withQueues("parts: { maxAge: 1h }").redis(network.url()).start();
        cutOff(gateway, network);
        String stale = add(FLOW).id();
        store.execute("UPDATE forebay.outbox SET event_at = event_at - " + store.span(Duration.ofHours(2)));
        gateway.answer("DELETE /jobs/jobs/" + add(FLOW).id());
        network.restore();

        eventually(() -> assertThat(store.outbox("expired")).containsExactly(stale));
        assertThat(addedNames()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jobs: { maxWaiting: 100 }", "parts: { maxWaiting: 100 }", "parts: { prefix: moved }"})
    void aFlowWhoseQueuesChangeWhileItWaitsIsParked(String change) {
        String deferring = "jobs: { outbox: always }, parts: { outbox: always }";
        gateway = withQueues(deferring).start();
        answer(gateway, "POST /queues/jobs/pause");
        String id = add(FLOW).id();
        withQueues(deferring).with("queues: { " + change + " }").reload(gateway);
        answer(gateway, "POST /queues/jobs/resume");

        eventually(() -> assertThat(fields(find("jobs", id), "state", "reason"))
                .isEqualTo("state=\"parked\" reason=\"flow_refused\""));
        assertThat(redis.texts("KEYS", "*:parts:*")).isEmpty();
        withQueues(deferring).reload(gateway);
        answer(gateway, "POST /outbox/retry?queue=jobs");
        store.awaitEmptyOutbox();
        assertThat(addedNames()).hasSize(4);
    }

    @Test
    void aFlowThatRedisCouldNeverHoldIsParked() {
        gateway = withQueues("parts: {}").start();
        redis.configure("maxmemory", "6mb");
        String id = add(node(
                        "whole",
                        "jobs",
                        "{}",
                        Collections.nCopies(4000, node("c", "parts", "{}")).toArray(String[]::new)))
                .id();

        eventually(() -> assertThat(fields(find("jobs", id), "state", "reason"))
                .isEqualTo("state=\"parked\" reason=\"job_too_large\""));
    }

    @Test
    void resultsThatAreTooLargeForOneReplyAreLeftOut() {
        gateway = withQueues("parts: {}").start();
        add(node(
                "whole",
                "jobs",
                "{}",
                Collections.nCopies(10, node("c", "parts", "{}")).toArray(String[]::new)));
        leaseUpTo(10, "parts")
                .forEach(child -> settle("parts/ack", child, "\"result\":\"" + "x".repeat(900_000) + "\""));

        assertThat(fields(lease("jobs"), "childrenTooLarge", "childrenValues"))
                .isEqualTo("childrenTooLarge=true childrenValues=null");
    }

    @Test
    void theLargestFlowEntersWhole() {
        gateway = withQueues("parts: { outbox: always }, jobs: { outbox: always }")
                .start();
        String[] children =
                Collections.nCopies(Flow.MAX_JOBS - 2, node("c", "parts", "{}")).toArray(String[]::new);
        String middle = node("middle", "parts", "{}", children);

        assertThat(add(node("whole", "jobs", "{}", middle, children[0])).outcome())
                .isEqualTo("400 too_many_jobs");
        assertThat(add(node("whole", "jobs", "{}", middle)).json().findValues("id"))
                .hasSize(Flow.MAX_JOBS);
        store.awaitEmptyOutbox();
        assertThat(fields(gateway.answer("GET /parts/counts"), "waiting", "waitingChildren"))
                .isEqualTo("waiting=4998 waitingChildren=1");
    }

    @Test
    void aParentThatRedisRefusesToPlaceKeepsItsPlace() {
        gateway = withQueues("parts: {}").start();
        String id = add(node("whole", "jobs", "{}", node("a", "parts", "{}"))).id();
        JsonNode child = lease("parts");

        redis.call("ACL", "SETUSER", "default", "-rpush");
        settle("parts/ack", child, "");

        assertThat(redis.texts("ZRANGE", "bull:jobs:waiting-children", 0, -1)).containsExactly(id);
        assertThat(gateway.log()).contains("Redis refused a step for a job of parts");
    }

    @Test
    void aFlowThatCannotBeWrittenAtomicallyIsRefusedWithTheReason() {
        gateway = withQueues("""
                parts: {}, far: { redis: { url: '%s' } }, narrow: { maxWaiting: 5 }, live: { outbox: never },
                safe: { wait: { replicas: 1 } }, secret: {}""".formatted(stack.startRedis().url()))
                .with("clients: { tests: { produce: [jobs, parts, far, narrow, live, safe, events] } }")
                .start();
        Map<String, String> reasons = Map.of(
                node("c", "far", "{}"),
                "children[0].queueName is on another Redis",
                node("c", "narrow", "{}"),
                "maxWaiting",
                node("c", "live", "{}"),
                "outbox",
                node("c", "safe", "{}"),
                "wait",
                node("c", "events", "{}"),
                "type bullmq",
                node("c", "parts", "{\"deduplication\":{\"id\":\"d\"}}"),
                "deduplication",
                node("c", "parts", "{\"failParentOnFailure\":true,\"ignoreDependencyOnFailure\":true}"),
                "only one",
                node("c", "parts", "{\"jobId\":\"same\"}", node("d", "parts", "{\"jobId\":\"same\"}")),
                "children[0].children[0].opts.jobId",
                "{\"name\":\"c\",\"queueName\":\"parts\",\"prefix\":\"other\"}",
                "prefix",
                "{\"name\":\"c\"}",
                "children[0].queueName is required");

        reasons.forEach((child, reason) -> {
            Reply reply = add(node("whole", "jobs", "{}", child));
            assertThat(reply.status()).as(child).isEqualTo(400);
            assertThat(reply.json().get("detail").asText()).contains(reason);
        });
        Map.of("secret", "403 forbidden", "nowhere", "404 unknown_queue").forEach((queue, outcome) -> {
            Reply reply = add(node("whole", "jobs", "{}", node("c", "parts", "{}"), node("d", queue, "{}")));
            assertThat(reply.outcome()).isEqualTo(outcome);
            assertThat(reply.json().path("field").asText()).isEqualTo("children[1].queueName");
            assertThat(reply.json().get("detail").asText()).contains("children[1].queueName");
        });
        assertThat(redis.texts("KEYS", "bull:*")).isEmpty();
    }
}
