package dev.forebay.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Configs;
import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.fixture.CannedRedis;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
    private static final Address ASKED = new Address("asked", 7000);

    /** The slots are those that {@code CLUSTER KEYSLOT} gives. */
    @ParameterizedTest
    @CsvSource({
        "123456789, 12739",
        "bull:jobs, 7333",
        "{bull}:jobs, 9263",
        "a{bull}{b}, 9263",
        "{}bull, 7917",
        "é, 10180",
        "{{bull}}, 5462"
    })
    void keyHasTheSlotThatRedisGivesIt(String key, int slot) {
        assertThat(Slots.of(key)).isEqualTo(slot);
    }

    @Test
    void tagCanBeFoundForASingleSlot() {
        assertThat(Slots.of("probe:" + Slots.tagFor(slot -> slot == 16_383))).isEqualTo(16_383);
    }

    @Test
    void firstNodeOfARangeIsItsPrimary() {
        List<?> slots = List.of(List.of(0, 99, node("a"), node("replica")), List.of(100, 16_383, node("b")));

        assertThat(askCluster("redis", slots).result().ranges())
                .containsExactlyInAnyOrder(
                        new Topology.Range(0, 99, new Address("a", 7001)),
                        new Topology.Range(100, 16_383, new Address("b", 7001)));
    }

    @Test
    void nodeWithoutAHostIsOnTheOneThatWasAsked() {
        assertThat(askCluster("redis", List.of(List.of(0, 16_383, node(""))))
                        .result()
                        .primaries())
                .containsExactly(new Address("asked", 7001));
    }

    @ParameterizedTest
    @CsvSource({"redis, by-address", "rediss, by-name"})
    void nodesHostnameIsUsedOnlyWhereACertificateNeedsIt(String scheme, String host) {
        List<?> node = List.of("by-address", 7001, "id", List.of("hostname", "by-name"));

        assertThat(askCluster(scheme, List.of(List.of(0, 16_383, node)))
                        .result()
                        .primaries())
                .containsExactly(new Address(host, 7001));
    }

    @Test
    void nodeThatKnowsNoSlotsIsNotBelieved() {
        assertThat(RedisFault.of(askCluster("redis", List.of()).cause()).code()).isEqualTo("CLUSTERDOWN");
    }

    @Test
    void sentinelsPrimaryHasEverySlot() {
        assertThat(askSentinel(List.of("primary", "6380")).result().ranges())
                .containsExactly(new Topology.Range(0, 16_383, new Address("primary", 6380)));
    }

    @Test
    void sentinelThatDoesNotKnowTheMasterNamesIt() {
        assertThat(askSentinel(null).cause()).hasMessageContaining("no master named main");
    }

    private static List<?> node(String host) {
        return List.of(host, 7001, "id");
    }

    private static Future<Topology> askCluster(String scheme, Object reply) {
        RedisConfig config = redis("{ mode: cluster, url: '" + scheme + "://localhost' }");
        return new ClusterQuery(config).ask(new CannedRedis(reply).connection(), ASKED);
    }

    private static Future<Topology> askSentinel(Object reply) {
        RedisConfig config = redis("{ mode: sentinel, sentinel: { master: main } }");
        return new SentinelQuery(config, config.sentinel()).ask(new CannedRedis(reply).connection(), ASKED);
    }

    private static RedisConfig redis(String yaml) {
        return Configs.of("redis: " + yaml + "\nqueues: { jobs: { prefix: '{bull}' } }")
                .redis();
    }
}
