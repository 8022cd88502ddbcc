package dev.forebay.http.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Json;
import dev.forebay.fixture.Mutator;
import dev.forebay.http.api.Problem;
import dev.forebay.job.JobOptions;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MalformedBodyTest {
    private static final String ENTRY = """
            {"name": "né", "data": {"a": [1, "b"]}, "opts": {"delay": 5, "priority": 1, "lifo": false, "attempts": 2,
             "backoff": {"type": "fixed", "delay": 1, "jitter": 0.5}, "removeOnComplete": {"age": 1, "count": 1},
             "removeOnFail": 3, "keepLogs": 1, "sizeLimit": 100, "timestamp": 1767323045000, "jobId": "one",
             "deduplication": {"id": "d", "ttl": 1}, "group": {"id": "acme"}, "telemetry": {"omitContext": true}}}""";

    @ParameterizedTest
    @EnumSource(names = {"JOB", "EVENT", "FLOW"})
    void aDamagedBodyIsRefusedOrYieldsItsOwnValidJson(EntryParser.Kind kind) {
        String other = kind == EntryParser.Kind.JOB ? "{\"name\":\"n\"}" : "{\"id\":7,\"data\":null}";
        String node = ENTRY.replaceFirst("\\{", "{\"queueName\": \"q\", \"children\": [%s], ");
        List<String> bodies = kind == EntryParser.Kind.FLOW
                ? List.of(node.formatted(node.formatted(node.formatted("")) + "," + node.formatted("")))
                : List.of(ENTRY, other, "[" + other + "," + ENTRY + "]");
        bodies.forEach(
                body -> assertThat(EntryParser.parse(body.getBytes(UTF_8), kind).entries())
                        .isNotEmpty());

        Mutator.check(1500, mutator -> mutator.json(mutator.oneOf(bodies)), body -> {
            try {
                for (EntryParser.Entry entry : EntryParser.parse(body, kind).entries()) {
                    assertThat(Json.isValue(entry.data()))
                            .as("the data is JSON")
                            .isTrue();
                    assertThat(JobOptions.parse(Json.tree(entry.options().json()))
                                    .json())
                            .isEqualTo(entry.options().json());
                }
                assertThat(Json.isValue(Json.withoutByteOrderMark(body)))
                        .as("the body is JSON")
                        .isTrue();
            } catch (Problem problem) {
                assertThat(problem.code().status()).isEqualTo(400);
            }
        });
    }
}
