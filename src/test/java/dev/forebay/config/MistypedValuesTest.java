package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Json;
import dev.forebay.config.yaml.FileReads;
import dev.forebay.config.yaml.Placeholders;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.YamlFile;
import dev.forebay.queue.QueueConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value means what was typed, or a message says what to type. */
class MistypedValuesTest {
    private static final String QUEUES = "queues: { q: &q { defaults: { removeOnComplete: 1 } }, \"mail-*\": *q }\n";

    @ParameterizedTest
    @CsvSource(delimiter = '=', quoteCharacter = '`', textBlock = """
            push, pull_request     = looks like several values
            push issues            = looks like several values
            ["push,issues"]        = looks like several values
            ["push pull_request"]  = looks like several values
            push|issues            = is no regular expression
            ^invoice               = is no regular expression
            .*                     = is no regular expression
            invoice\\..+           = is no regular expression
            invoice.{paid}         = is no regular expression
            push\u200B             = U+200B
            [$MY_EVENTS]           = "${MY_EVENTS}"
            """)
    void eventsThatWouldMatchNothingAreWarnedOf(String events, String warning) {
        assertThat(warningsOf(routeFor(events)))
                .singleElement()
                .asString()
                .startsWith("topics.t.routes[0].events[0]: ")
                .contains(warning);
    }

    @ParameterizedTest
    @ValueSource(strings = {"invoice.*", "[push, orders/create, $pageview, 'a:b']", "['Order Completed']"})
    void realEventsAreNot(String events) {
        assertThat(warningsOf(routeFor(events))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            clients: { c: { tokens: t, produce: "mail-*, q" } }   | clients.c.produce[0]: looks like several values
            clients: { c: { tokens: t, manage: mail-a mail-b } }  | clients.c.manage[0]: looks like several values
            clients: { c: { tokens: t, produce: "mail.*" } }      | clients.c.produce[0]: matches no queue
            history: { keep: 6M }                                 | history.keep: has the unit M
            server: { idleTimeout: 2 M }                          | server.idleTimeout: has the unit M
            server: { host: $MY_HOST }                            | server.host: looks like a variable
            topics: { t: { routes: { queue: q, opts: { delay: 5,000 } } } } | topics.t.routes[0].opts: has a number
            """)
    void aDoubtfulValueIsWarnedOfByPath(String yaml, String warning) {
        assertThat(warningsOf(QUEUES + yaml)).singleElement().asString().startsWith(warning);
    }

    @Test
    void patternsThatCoverAQueueAreNot() {
        assertThat(warningsOf(QUEUES + "clients: { c: { tokens: t, produce: ['m*', 'mail-e*', '*q'], publish: '*' } }"))
                .isEmpty();
    }

    @Test
    void aCapitalMStaysMinutes() {
        Config config = Configs.of("queues: { q: { keepParked: 6M } }");

        assertThat(config.queues().entries().get(0).keepParked()).isEqualTo(Duration.ofMinutes(6));
        assertThat(ConfigWarnings.of(config)).anyMatch(warning -> warning.startsWith("queues.q.keepParked: "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            redis: { mode: sentinel, sentinel: { master: m }, seeds: "a:1, b:2" }        | Write a list as [a, b]
            clients: { c: { tokens: t, produce: "q, mail-a" } } | Write a list as [a, b]
            server: { port: $MY_PORT }                         | "${MY_PORT}"
            server: { idleTimeout: 1h30m }                     | such as 90m
            history: { keep: 6 months }                        | one unit (ms, s, m, h, d or w)
            redis: { forgetAbove: off }                        | must be never, or
            server: { maxBodySize: 1.5 }                       | a size such as
            """)
    void aMistakeSaysWhatToType(String yaml, String advice) {
        assertThat(Configs.mistakesIn(QUEUES + yaml)).singleElement().asString().contains(advice);
    }

    @ParameterizedTest
    @CsvSource({"4.2MB, 4404019", "10 MB, 10485760", "0.1KiB, 102", "512Mi, 536870912", "1_000, 1000", ".5kb, 512"})
    void sizes(String typed, long bytes) {
        assertThat(queue("maxJobSize: " + typed).maxJobSize()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"5min, PT5M", "1.5h, PT90M", "30 Seconds, PT30S", "2 weeks, P14D", "1_000ms, PT1S", "Forever,"})
    void durations(String typed, Duration meant) {
        assertThat(queue("keepExpired: " + typed).keepExpired()).isEqualTo(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "No", "FALSE"})
    void keywordsTakeAnyCase(String off) {
        Config config = Configs.of(QUEUES + """
                redis: { forgetAbove: Never }
                sources: { s: { provider: stripe, secrets: s, tolerance: %s, dedup: %s, routes: { queue: q } } }
                """.formatted(off, off));

        assertThat(config.redis().forgetAbove()).isNull();
        assertThat(config.sources().get("s").events().dedupWindow()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            attempts: "3", lifo: "true"                            | {"attempts":3,"lifo":true}
            removeOnComplete: yes, removeOnFail: { age: 86_400 }   | {"removeOnComplete":true,"removeOnFail":{"age":86400}}
            backoff: { type: Fixed, delay: "5", jitter: "0.5" }    | {"backoff":{"type":"fixed","delay":5,"jitter":0.5}}
            deduplication: { id: "007", ttl: "7" }                 | {"deduplication":{"id":"007","ttl":7}}
            deduplication: { id: "${UNSET:-007}" }                 | {"deduplication":{"id":"007"}}
            telemetry: { metadata: no }                            | {"telemetry":{"metadata":"no"}}
            """)
    void aJobOptionHasTheTypeThatItsNameCallsFor(String options, String json) {
        assertThat(queue("defaults: { " + options + " }").defaults().json()).isEqualTo(json);
    }

    @Test
    void aGroupsIdStaysText() {
        assertThat(queue("maxWaiting: 1, groups: {}, defaults: { group: { id: 007 } }")
                        .defaults()
                        .group())
                .isEqualTo("007");
    }

    @Test
    void aColonWithoutItsSpaceWorksAndIsNamed() {
        Config config = Configs.of("queues: { q: { defaults: { backoff: {type:fixed,delay:1000}, attempts:3 } } }");

        assertThat(config.queues().find("q").config().defaults().json())
                .contains("\"attempts\":3", "\"backoff\":{\"type\":\"fixed\",\"delay\":1000}");
        assertThat(config.warnings())
                .hasSize(3)
                .anyMatch(warning -> warning.startsWith("queues.q.defaults.attempts: is read as if its colon"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        { type: exponentail, delay: 1 } | 1
        { type: fixed, dealy: 1 }       | 1
        { type: custom, cap: 1 }        | 0
        1000                            | 0
        """)
    void aBackoffThatMayBeMisspeltGetsAWarning(String backoff, int warnings) {
        assertThat(Configs.of("queues: { q: { defaults: { backoff: " + backoff + " } } }")
                        .warnings())
                .hasSize(warnings)
                .allMatch(warning -> warning.startsWith("queues.q.defaults.backoff: "));
    }

    @Test
    void onlyAnEmptyDocumentMayFollow() {
        String yaml = "---\ndisk: { path: d }\n" + QUEUES + "---\n# The end.\n";

        assertThat(Configs.load(yaml, Map.of()).queues().entries()).hasSize(2);
        assertThat(Configs.mistakesIn(yaml))
                .containsExactly("line 7 starts a second document; remove the --- before it");
    }

    @Test
    void jsonMayHaveLists() {
        Setting root = YamlFile.parse(
                "{ a: [1, '2', { b: [] }, null, true, no] }",
                new Placeholders(Map.of(), Path.of("forebay.yaml"), new FileReads()));

        assertThat(Json.bytes(root.json())).asString().isEqualTo("{\"a\":[1,\"2\",{\"b\":[]},null,true,\"no\"]}");
    }

    private static String routeFor(String events) {
        return QUEUES + "topics:\n  t:\n    routes:\n      - queue: q\n        events: " + events;
    }

    private static QueueConfig queue(String settings) {
        return Configs.of("queues: { q: { " + settings + " } }")
                .queues()
                .entries()
                .get(0);
    }

    private static List<String> warningsOf(String yaml) {
        return ConfigWarnings.of(Configs.of(yaml));
    }
}
