package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.eventuallyCalm;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.RedisCluster;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Consumers that wait cost Redis no leases, and still get whatever comes for them. */
class WaitingLeasesIT extends StreamTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final String WAIT = "{\"wait\":\"60s\"}";

    @Test
    void consumersOfManyStreamsAndGroupsShareTheirCallsAndGetEventsThatOthersAdd() {
        gateway = withStream("").with("queues: { 'feed-*': { type: stream } }").start();
        Traffic waiting = stack.send(
                60, 60, n -> gateway.ask("POST /feed-" + n % 20 + "/consumer-groups/g" + n + "/lease", WAIT));
        eventually(() -> assertThat(redis.texts("KEYS", "feed-*")).hasSize(20));

        eventuallyCalm(SECOND, 0, () -> redis.timesRun("xreadgroup"));
        eventuallyCalm(SECOND, 150, () -> redis.timesRun("evalsha"));

        IntStream.range(0, 20).forEach(n -> redis.call("XADD", "feed-" + n, "*", "name", "native"));
        assertThat(waiting.finish())
                .allSatisfy(reply ->
                        assertThat(reply.json().findValuesAsText("name")).containsExactly("native"));
    }

    @Test
    void sleepingGroupGetsAnotherGatewaysEventOfANewPriorityItsRetryAndARewind() {
        RunningGateway other = withStream("").start();
        gateway = withStream("").start();

        List<JsonNode> first =
                leaseOnceAsleep(() -> other.add("events", ranked("urgent", 3)).id());
        List<JsonNode> retried = leaseOnceAsleep(() -> settle("a", "nack", first, "delay", "100ms"));
        assertThat(each("attempt", retried)).containsExactly("2");
        settle("a", "ack", retried);

        List<JsonNode> again = leaseOnceAsleep(() -> redis.call("XGROUP", "SETID", "events:3", "a", "0"));
        assertThat(each("name", again)).containsExactly("urgent");
    }

    @Test
    void sleepingGroupGetsAnEventWhoseLeaseRunsOut() {
        gateway = withStream("consume: { lease: 1s }").start();
        gateway.add("events", job("work")).id();
        assertThat(lease("a", 1)).hasSize(1);

        assertThat(each("attempt", awaitLease("a", 1))).containsExactly("2");
    }

    @Test
    void oneCallLooksAtTheStreamsOfAllTheSlotsOfANode() {
        RedisCluster cluster = new RedisCluster(stack);
        gateway = stack.gateway().redis(cluster.node(0).url()).with("""
                        redis: { mode: cluster }
                        clients: { tests: { consume: ['*'] } }
                        queues: { jobs: { prefix: '{b}' }, events: { name: '{b}events' }, '{*}': { type: stream } }
                        """).start();
        Traffic waiting = stack.send(30, 30, n -> gateway.ask("POST /%7B" + n + "%7D/consumer-groups/a/lease", WAIT));
        List<RedisStore> nodes = IntStream.range(0, 3).mapToObj(cluster::node).toList();
        eventually(() -> assertThat(nodes.stream().flatMap(node -> node.texts("KEYS", "{*}").stream()))
                .hasSize(30));

        eventuallyCalm(
                SECOND,
                0,
                () -> nodes.stream()
                        .mapToLong(node -> node.timesRun("xreadgroup"))
                        .sum());

        nodes.forEach(node -> node.texts("KEYS", "{*}").forEach(key -> node.call("XADD", key, "*", "name", "native")));
        assertThat(waiting.finish())
                .allSatisfy(reply -> assertThat(reply.json().get("events")).hasSize(1));
    }

    private List<JsonNode> leaseOnceAsleep(Runnable cause) {
        long leases = redis.timesRun("xreadgroup");
        Traffic waiting = stack.send(1, 1, n -> gateway.ask("POST " + GROUPS + "a/lease", WAIT));
        eventually(() -> assertThat(redis.timesRun("xreadgroup")).isGreaterThan(leases));
        eventuallyCalm(Duration.ofMillis(300), 0, () -> redis.timesRun("xreadgroup"));
        cause.run();
        return waiting.finish().get(0).json().get("events").valueStream().toList();
    }
}
