package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.queue.Queues;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisConfigTest {
    private static final String CLUSTER = "redis: { mode: cluster }\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            { mode: cluster, url: "redis://a/2" }        | redis.url             | database 0
            { seeds: [b] }                               | redis.seeds           | needs mode
            { mode: cluster, seeds: ["redis://b"] }      | redis.seeds[0]        | host:6379
            { mode: sentinel }                           | redis.sentinel.master | is required
            { sentinel: { master: m } }                  | redis.sentinel        | needs mode: sentinel
            { tls: {} }                                  | redis.tls             | rediss://
            { url: "rediss://my_cache" }                 | redis.url             | without '_'
            { url: "rediss://a", tls: { serverName: 10.0.0.1 } } | redis.tls.serverName | host name
            { url: "rediss://a", tls: { serverName: "a:6380" } } | redis.tls.serverName | host name
            { url: "rediss://a", tls: { serverName: "*.a" } }    | redis.tls.serverName | host name
            """)
    void namesTheMistake(String redis, String path, String flaw) {
        assertThat(Configs.mistakesIn("queues: { q: { prefix: '{q}' } }\nredis: " + redis))
                .singleElement()
                .asString()
                .contains(path, flaw);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            q: {}                              | prefix: "{q}"
            q: { prefix: "{}{q}" }             | prefix: "{q}"
            q: { type: stream }                | name: "{q}"
            q-*: { type: stream }              | braces in the pattern
            """)
    void clusterRefusesAQueueWithoutAHashTag(String queue, String advice) {
        assertThat(Configs.mistakesIn(CLUSTER + "queues:\n  " + queue))
                .singleElement()
                .asString()
                .contains("queues.q", "needs a hash tag", advice);
    }

    @Test
    void nameThatSpoilsItsPatternsHashTagIsNoQueue() {
        Queues queues = Configs.of(CLUSTER + "queues: { '{*}': {} }").queues();

        assertThat(queues.find("{a}")).isNotNull();
        assertThat(queues.find("{}")).isNull();
    }

    @Test
    void serverNameIsForRedisAloneAndStandsInForAnyHost() {
        Config config = Configs.of("queues: { q: }\nredis: { url: 'rediss://my_cache', tls: { serverName: a.test } }");

        assertThat(config.redis().tls().serverName()).isEqualTo("a.test");
        assertThatThrownBy(() -> Configs.load(
                        "queues: { q: }\npostgres: { url: 'postgres://a/b', tls: { serverName: a.test } }", Map.of()))
                .hasMessageContaining("postgres.tls.serverName");
    }

    @Test
    void ownRedisTakesOverTheTuningButNotTheServer() {
        Config config = Configs.of("""
                redis: { mode: cluster, url: "rediss://app:secret@shared", timeout: 1s, spillAbove: 80% }
                queues:
                  a: { redis: { url: "redis://own" } }
                  b: { redis: { url: "redis://slow", timeout: 3s } }
                """);
        RedisConfig own = config.queues().entries().get(0).redis();

        assertThat(own.timeout()).hasSeconds(1);
        assertThat(own.spillAbove()).isEqualTo(80);
        assertThat(own.mode()).isEqualTo(RedisConfig.Mode.STANDALONE);
        assertThat(own.tls()).isNull();
        assertThat(own.url().password().value()).isEmpty();
        assertThat(config.postgres().timeout().plusMillis(config.queues().longestRedisTimeout()))
                .hasMillis(4500);
    }

    @Test
    void warnsOfAFailoverThatNoQueueWaitsFor() {
        Config config = Configs.of("""
                redis: { mode: sentinel, url: "redis://a", seeds: [b], sentinel: { master: m } }
                queues: { risky: { type: stream }, safe: { type: stream, wait: { replicas: 1 } } }
                """);

        assertThat(config.redis().seeds()).containsExactly(new Address("a", 26_379), new Address("b", 26_379));
        assertThat(ConfigWarnings.of(config)).singleElement().asString().contains("queues.risky", "wait.replicas");
    }
}
