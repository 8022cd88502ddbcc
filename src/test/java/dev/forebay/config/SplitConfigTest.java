package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            q: { inbox: q }                                | is the queue q
            q: { inbox: r }, other: { name: r }            | is the queue other
            q: { inbox: 'a:b' }                            | without ':'
            q: { inbox: [a, b] }                           | queues.q.inbox
            q: { type: stream, inbox: in }                 | means nothing for a queue of type stream
            q*: { inbox: in }                              | for a pattern
            q: { inbox: in }, r: { inbox: in }             | is the inbox of r too
            q: { name: '{q}', inbox: in, redis: { mode: cluster } } | needs its queue's hash tag
            """)
    void aMistakeIsNamed(String entries, String named) {
        assertThat(Configs.mistakesIn("queues: { " + entries + " }")).anyMatch(mistake -> mistake.contains(named));
    }

    @Test
    void checkSaysWhatAProducerLosesAndWhichLimitsAreBypassed() {
        String queue = "queues: { r: { prefix: other, name: in, %1$s }, q: { inbox: in, %1$s, %2$s } }";
        String retention = "defaults: { removeOnComplete: 1 }";

        assertThat(ConfigWarnings.of(Configs.of(queue.formatted(retention, "outbox: fallback"))))
                .singleElement()
                .asString()
                .contains("queues.q", "getJob", "waitUntilFinished", "jobId");
        assertThat(ConfigWarnings.of(Configs.of(queue.formatted(retention, "maxWaiting: 9"))))
                .hasSize(2)
                .anyMatch(warning -> warning.contains("maxWaiting, groups and maxAge do not cover"));
    }

    @Test
    void checkSaysWhoCanReadASendersCredentialByASplit() {
        Config config = Configs.of("""
                queues: { q: { type: stream }, r: { type: stream } }
                sources: { s: { provider: microsoft-graph, secrets: s, routes: [{ queue: q }] } }
                clients: { ann: { tokens: a, split: q }, bob: { tokens: b, split: r } }
                """);

        assertThat(ConfigWarnings.of(config)).singleElement().asString().contains("sources.s", "client ann");
    }
}
