package dev.forebay.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Json;
import dev.forebay.config.Configs;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.queue.Queues;
import io.vertx.core.MultiMap;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceContextTest {
    private static final String PARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    private static final Queues QUEUES =
            Configs.of("queues: { q: {}, stream: { type: stream } }").queues();

    @Test
    void parentAndStateBecomeTheMetadata() {
        assertThat(Json.tree(traced("q", "{}", PARENT, "a=1", "b=2"))
                        .at("/telemetry/metadata")
                        .asText())
                .isEqualTo("{\"traceparent\":\"" + PARENT + "\",\"tracestate\":\"a=1,b=2\"}");
    }

    @Test
    void anOverlongStateIsLeftOut() {
        assertThat(traced("q", "{}", PARENT, "a=" + "x".repeat(600)))
                .contains(PARENT)
                .doesNotContain("tracestate");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                PARENT + "-more",
                "ff-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01",
                "00-00000000000000000000000000000000-00f067aa0ba902b7-01",
                "00-4bf92f3577b34da6a3ce929d0e0e4736-0000000000000000-01"
            })
    void aMalformedParentIsIgnored(String parent) {
        assertThat(traced("q", "{}", parent)).isEqualTo("{}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            q      | {"telemetry":{"metadata":"own"}}
            q      | {"telemetry":{"omitContext":true}}
            stream | {}
            """)
    void aJobThatWantsNoContextGetsNone(String queue, String options) {
        assertThat(traced(queue, options, PARENT)).isEqualTo(options);
    }

    private static String traced(String queue, String options, String parent, String... states) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap().add("Traceparent", parent);
        List.of(states).forEach(state -> headers.add("tracestate", state));
        Job job = Job.arriving("n", new byte[0], JobOptions.parse(Json.tree(options)), 0);
        return TraceContext.of(headers)
                .applyTo(job, QUEUES.find(queue))
                .options()
                .json();
    }
}
