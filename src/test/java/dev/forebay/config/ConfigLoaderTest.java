package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.queue.Queues;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigLoaderTest {
    private static final String QUEUES = "queues: { q: {} }\n";

    @Test
    void oneQueueAndADatabaseAreEnough() {
        Config config = Configs.of(QUEUES);

        assertThat(config.server().port()).isEqualTo(8470);
        assertThat(config.server().maxBodySize()).isEqualTo(5 << 20);
        assertThat(config.admin()).isEqualTo(new AdminConfig("127.0.0.1", 8471, List.of(), null));
        assertThat(config.redis().url().address()).isEqualTo("localhost:6379");
        assertThat(config.redis().timeout()).isEqualTo(Duration.ofMillis(500));
        assertThat(config.postgres().schema()).isEqualTo("forebay");
        assertThat(config.queues().find("q").redisKey()).isEqualTo("bull:q");
    }

    @Test
    void allMistakesAreReportedTogetherByPathAndLine() {
        List<String> mistakes = Configs.mistakesIn("""
                server: { prot: 80 }
                redis: { timeout: 500 }
                queues:
                  q: { defaults: { backoff: { type: [linear], delay: 5 } } }
                sources:
                  s: { provider: github, routes: [{ queue: nope }] }
                """);

        assertThat(mistakes)
                .extracting(mistake -> mistake.substring(0, mistake.indexOf(':')))
                .containsExactly(
                        "server.prot (line 1)",
                        "redis.timeout (line 2)",
                        "queues.q.defaults.backoff.type (line 4)",
                        "sources.s.secrets (line 6)",
                        "sources.s.routes[0].queue (line 6)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            server: { port: 70000 }                                  | server.port
            server: { maxBodySize: 2MB, maxBufferedBytes: 1MB }      | server.maxBufferedBytes
            server: { port: 1, port: 2 }                             | server.port
            admin: { port: 8470 }                                    | admin.port
            redis: { spillAbove: 70% }                               | redis.resumeBelow
            redis: { forgetAbove: 75% }                              | redis.forgetAbove
            redis: { url: "http://localhost" }                       | redis.url
            clients: { a: { tokens: [t] }, b: { tokens: [t] } }      | clients.b.tokens
            clients: { a: { tokens: [t], produce: [nope] } }         | clients.a.produce[0]
            sources: { "a b": { provider: none, routes: { queue: q } } }                        | sources.a b
            sources: { s: { provider: none, routes: [{ queue: q }, { queue: q }] } }            | sources.s.routes[1].id
            sources: { s: { provider: none, secrets: x, routes: { queue: q } } }                | sources.s.secrets
            sources: { s: { provider: github, secrets: [""], routes: { queue: q } } }           | sources.s.secrets[0]
            sources: { s: { provider: gitbub, secrets: x, routes: { queue: q } } }              | sources.s.provider
            sources: { s: { provider: hmac, header: "X Sig:", secrets: x, routes: { queue: q } } } | sources.s.header
            sources: { s: { provider: none, payload: body, raw: true, routes: { queue: q } } }  | sources.s.raw
            """)
    void aFaultySettingIsNamed(String yaml, String path) {
        assertThat(Configs.mistakesIn(QUEUES + yaml)).singleElement().asString().startsWith(path + " (line 2)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            q: { defaults: { jobId: a } }                | queues.q.defaults.jobId
            q: { type: stream, defaults: { lifo: true } } | queues.q.defaults.lifo
            q: { defaults: { priority: 2097152 } }       | queues.q.defaults.priority
            q: { type: stream, prefix: p }               | queues.q.prefix
            q: { name: "a:b" }                           | queues.q.name
            "q*": { name: one }                          | queues.q*.name
            "a:b": {}                                    | queues.a:b
            """)
    void aFaultyQueueIsNamed(String queue, String path) {
        assertThat(Configs.mistakesIn("queues: { " + queue + " }"))
                .singleElement()
                .asString()
                .startsWith(path + " (");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "admin: { token: \"hunter2 }",
                "admin: { token: *hunter2 }",
                "admin: { port: hunter2 }",
                "redis: { url: \"redis://u:hunter2@\" }"
            })
    void noMistakeQuotesAValue(String yaml) {
        assertThat(Configs.mistakesIn(QUEUES + yaml)).singleElement().asString().doesNotContain("hunter2");
    }

    @Test
    void aSecretStaysAsTypedAndNeverPrints() {
        Config config = Configs.of(QUEUES + "admin: { token: 0123400 }");

        assertThat(config.admin().token().value()).isEqualTo("0123400");
        assertThat(config.admin().toString()).doesNotContain("123400");
    }

    @Test
    void aQueuesOwnEntryBeatsTheLongestPattern() {
        Queues queues = Configs.of("queues: { \"e*\": {}, \"emails-*\": {}, emails-eu: {} }")
                .queues();

        assertThat(List.of("events", "emails-us", "emails-eu"))
                .extracting(name -> queues.find(name).config().label())
                .containsExactly("e*", "emails-*", "emails-eu");
        assertThat(queues.find("other")).isNull();
        assertThat(queues.find("emails-us:wait")).isNull();
    }

    @Test
    void riskySettingsAreWarnedOf() {
        Config config = Configs.of("""
                queues: { q: { outbox: never }, tidy: { defaults: { removeOnComplete: 10 } } }
                sources: { s: { provider: none, routes: [{ queue: q }] } }
                """);

        assertThat(ConfigWarnings.of(config))
                .satisfiesExactly(
                        warning -> assertThat(warning).startsWith("queues.q: no job retention"),
                        warning -> assertThat(warning).contains("provider none"),
                        warning -> assertThat(warning).contains("outbox: never"));
    }

    @Test
    void aMissingOrEmptyFileIsCalledThat(@TempDir Path folder) {
        assertThatThrownBy(() -> ConfigLoader.load(folder.resolve("none.yaml"), Map.of()))
                .hasMessage("the file does not exist");
        assertThatThrownBy(() -> Configs.load("", Map.of())).hasMessage("the file is empty");
    }
}
