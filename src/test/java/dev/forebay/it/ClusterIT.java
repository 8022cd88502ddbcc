package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.jobWithId;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Ledger;
import dev.forebay.fixture.RedisCluster;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Redis Cluster. The queues {@code first}, {@code second} and {@code third} start on the node of that rank. */
@DefaultTimeouts
class ClusterIT extends IntegrationTest {
    private static final String QUEUES = """
            redis: { mode: cluster }
            clients: { tests: { manage: ["*"] } }
            queues:
              jobs: { prefix: "{b}" }
              events: { name: "{b}events" }
              first: { type: stream, name: "{b}" }
              second: { type: stream, name: "{c}" }
              third: { type: stream, name: "{a}" }
            """;

    private RedisCluster cluster;

    @BeforeEach
    void startCluster() {
        cluster = new RedisCluster(stack);
    }

    @Test
    void fullOrFrozenNodeSpillsOnlyItsOwnQueues() {
        RunningGateway gateway = setup().start();
        assertThat(outcomes(gateway)).containsOnly("201 enqueued");

        RedisStore.Ballast ballast = cluster.node(1).fillTo(110, "{c}");
        gateway.awaitMetric(
                1, "forebay_redis_spilling", "server=" + cluster.node(1).address());
        eventually(() -> assertThat(outcomes(gateway))
                .containsExactly("201 enqueued", "202 deferred redis_oom", "201 enqueued"));

        // This one is also the only node that the configuration names.
        cluster.node(0).freeze();
        gateway.awaitMetric(0, "forebay_redis_up", "server=" + cluster.node(0).address());
        assertThat(outcomes(gateway))
                .containsExactly("202 deferred redis_timeout", "202 deferred redis_oom", "201 enqueued");

        ballast.remove();
        awaitDirectWrites(gateway, "second");
        cluster.node(0).thaw();
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(IntStream.range(0, 3)
                .mapToObj(i -> cluster.node(i).streamed(RedisCluster.TAGS.get(i)))
                .flatMap(List::stream)
                .toList());
    }

    @Test
    void queueSpillsAndItsReplayPausesWhileItsSlotMigrates() {
        RunningGateway gateway = setup().start();
        RedisStore from = cluster.node(0);
        RedisStore to = cluster.node(1);
        // Gives the stream a replay record, receipts, marks and holds, so that all of its real keys exist.
        RedisStore.Ballast ballast = from.fillTo(110, "{b}");
        ledger.record(addOnce(gateway, "key"));
        ballast.remove();
        awaitDirectWrites(gateway, "first");
        assertThat(from.texts("KEYS", "forebay:{b}:*")).hasSize(4);
        String waiting = gateway.add("jobs", job("work")).id();
        List<String> before = from.streamed("{b}");

        RedisCluster.Migration migration = cluster.beginMigration("{b}", from, to);
        assertThat(outcomes(gateway)).containsExactly("202 deferred redis_unavailable", "201 enqueued", "201 enqueued");
        migration.move(List.of("forebay:{b}:marks", "forebay:{b}:replay", "{b}:jobs:" + waiting));
        assertThat(addOnce(gateway, "key").status()).isEqualTo(202);
        assertThat(lookUp(gateway, waiting).status())
                .as("a job that is neither here nor there")
                .isEqualTo(503);
        throughout(ofMillis(700), () -> assertThat(from.streamed("{b}")).isEqualTo(before));
        assertThat(postgres.outbox("pending")).hasSize(2);
        assertThat(gateway.log()).contains("its hash slot is being migrated");

        migration.finish();
        postgres.awaitEmptyOutbox();
        assertThat(to.streamed("{b}")).startsWith(before.toArray(String[]::new)).hasSize(before.size() + 1);
        eventually(() -> assertThat(lookUp(gateway, waiting).status()).isEqualTo(200));
    }

    @Test
    void recordsArePackedOnEachNodeAndMoveWithTheirSlot() {
        RunningGateway gateway = setup().sweepingOften().start();
        String jobs = times(100, job("work"));
        List<String> queues = List.of("first", "second", "third");
        queues.forEach(queue -> gateway.addWithKey(queue, jobs, "key").ids());
        for (int i = 0; i < 3; i++) {
            RedisStore node = cluster.node(i);
            eventually(() -> assertThat(node.texts("KEYS", "*:packed-marks*")).hasSize(1));
        }

        RedisCluster.Migration migration = cluster.beginMigration("{b}", cluster.node(0), cluster.node(1));
        migration.move(cluster.node(0).texts("KEYS", "*:packed-marks*"));
        queues.forEach(queue -> gateway.addWithKey(queue, jobs, "key").ids());
        migration.finish();

        postgres.awaitEmptyOutbox();
        assertThat(cluster.node(1).streamed("{b}")).hasSize(100);
        assertThat(cluster.node(1).streamed("{c}")).hasSize(100);
        assertThat(cluster.node(2).streamed("{a}")).hasSize(100);
    }

    @Test
    void reshardingUnderLoadKeepsEveryJobOnceAndInOrder() {
        RunningGateway gateway = setup().start();
        Ledger inOrder = new Ledger();
        Traffic toQueue = stack.keepSending(1, () -> inOrder.record(gateway.add("jobs", job("work"))));
        Traffic toStream = stack.keepSending(4, () -> ledger.record(gateway.add("first", job("work"))));

        for (int node = 0; node < 2; node++) {
            toQueue.awaitMore(30);
            RedisCluster.Migration migration =
                    cluster.beginMigration("{b}", cluster.node(node), cluster.node(node + 1));
            toQueue.awaitMore(30);
            migration.finish();
            awaitDirectWrites(gateway, "first");
        }

        assertThat(toQueue.stop()).extracting(Reply::status).containsOnly(201, 202);
        assertThat(toStream.stop()).extracting(Reply::status).containsOnly(201, 202);
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(cluster.node(2).streamed("{b}"));
        assertThat(cluster.node(2).waiting("{b}", "jobs")).isEqualTo(inOrder.acknowledged());
    }

    @Test
    @Tag("slow")
    void failoverUnderLoadLosesNothingThatWaitedForTheReplica() {
        RedisStore primary = cluster.node(0);
        RedisStore replica = cluster.addReplicaOf(primary);
        RunningGateway gateway =
                setup().with("queues: { first: { wait: { replicas: 1 } } }").start();
        Traffic traffic = stack.keepSending(4, () -> ledger.record(gateway.add("first", job("work"))));

        traffic.awaitMore(200);
        primary.kill();
        eventually(() -> assertThat(gateway.admin().get("/metrics").body())
                .contains(replica.address())
                .doesNotContain(primary.address()));
        primary.start();
        awaitDirectWrites(gateway, "first");

        List<Reply> replies = traffic.stop();
        assertThat(replies).extracting(Reply::status).containsOnly(201, 202);
        assertThat(replies).extracting(Reply::took).allMatch(took -> took.compareTo(ofSeconds(1)) < 0);
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(replica.streamed("{b}"));
    }

    @Test
    void aFlowRunsWithinOneSlot() {
        RunningGateway gateway = setup().with("queues: { parts: { prefix: '{b}' }, far: { prefix: '{c}' } }")
                .with("clients: { tests: { consume: ['*'] } }")
                .start();
        String flow =
                "{\"name\":\"whole\",\"queueName\":\"jobs\",\"children\":[{\"name\":\"part\",\"queueName\":\"%s\"}]}";
        String[] token = {"Authorization", "Bearer " + RunningGateway.TOKEN};

        assertThat(gateway.http()
                        .post("/v1/flows", flow.formatted("far"), token)
                        .body())
                .contains("invalid_flow", "one slot");
        Traffic waiting =
                stack.send(1, 1, n -> gateway.http().post("/v1/flows?wait=60s", flow.formatted("parts"), token));
        gateway.answer("PUT /far/schedulers/tick", "{\"every\":\"1h\"}");
        for (String queue : List.of("parts", "jobs", "far")) {
            JsonNode receipt = gateway.answer("POST /" + queue + "/lease", "{\"wait\":\"60s\"}")
                    .findValue("receipt");
            gateway.answer("POST /" + queue + "/ack", "{\"receipts\":[" + receipt + "],\"result\":7}");
        }
        assertThat(waiting.finish().get(0).json().path("returnvalue").asInt()).isEqualTo(7);
    }

    @Test
    void anInboxAndMirrorsWorkWithinOneSlot() {
        RunningGateway gateway = setup().with(
                        "queues: { in: { prefix: '{c}', inbox: raw }, feed: { type: stream, name: '{c}f' } }")
                .with("clients: { tests: { consume: ['*'], split: ['*'] } }")
                .start();
        List<String> mirrors = Stream.of("in", "feed")
                .map(queue -> gateway.post("/v1/splits", "{\"queue\":\"" + queue + "\",\"mirror\":true}")
                        .json()
                        .get("id")
                        .asText())
                .toList();

        setup().with("queues: { raw: { prefix: '{c}' } }").start().add("raw", jobWithId("one"));
        gateway.add("feed", jobWithId("one"));

        assertThat(gateway.answer("POST /in/lease", "{\"wait\":\"60s\"}").findValuesAsText("id"))
                .containsExactly("one");
        assertThat(mirrors)
                .allSatisfy(id -> assertThat(gateway.post("/v1/splits/" + id + "/lease", "{}")
                                .json()
                                .findValuesAsText("id"))
                        .containsExactly("one"));
    }

    private GatewaySetup setup() {
        return stack.gateway().redis(cluster.node(0).url()).with(QUEUES);
    }

    private List<String> outcomes(RunningGateway gateway) {
        return Stream.of("first", "second", "third")
                .map(queue -> ledger.record(gateway.add(queue, job("work"))).outcome())
                .toList();
    }

    private static Reply addOnce(RunningGateway gateway, String key) {
        return gateway.http()
                .post(
                        "/v1/queues/first/jobs",
                        job("work"),
                        "Authorization",
                        "Bearer " + RunningGateway.TOKEN,
                        "Idempotency-Key",
                        key);
    }

    private static Reply lookUp(RunningGateway gateway, String id) {
        return gateway.http().get("/v1/queues/jobs/jobs/" + id, "Authorization", "Bearer " + RunningGateway.TOKEN);
    }
}
