package dev.forebay.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobOptionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"delay": "5s"}                        | delay
            {"delay": 1e18}                        | delay
            {"priority": -1}                       | priority
            {"priority": "1"}                      | priority
            {"delay": 1e400}                       | delay
            {"priority": 2147483648}                      | priority
            {"jobId": 7}                           | jobId
            {"backoff": {"delay": 5}}              | backoff.type
            {"backoff": {"tpye": "fixed"}}         | backoff.tpye
            {"backoff": "5"}                       | backoff
            {"backoff": [5]}                       | backoff
            {"removeOnComplete": 1.5}              | removeOnComplete
            {"removeOnComplete": "5"}              | removeOnComplete
            {"keepLogs": -1}                       | keepLogs
            {"sizeLimit": -1}                      | sizeLimit
            {"deduplication": []}                  | deduplication.id
            {"debounce": {"id": "a", "ttl": 1.5}}  | debounce.ttl
            {"removeOnComplete": "yes"}            | removeOnComplete
            {"removeOnFail": {"days": 1}}          | removeOnFail.days
            {"repeat": {"every": 5}}               | repeat
            {"lifo": 1}                            | lifo
            {"timestamp": -1}                      | timestamp
            {"keepLogs": "all"}                    | keepLogs
            {"backoff": {"type": "", "delay": 1}}                     | backoff.type
            {"backoff": {"type": "own", "steps": ["\\u0000"]}}        | backoff.steps
            {"backoff": {"type": "own", "by": {"\\u0000": 1}}}        | backoff.by
            {"backoff": {"type": "own", "cap": 1e400}}                | backoff.cap
            {"backoff": {"type": "own", "a": [[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]}} | backoff.a
            {"backoff": {"type": "fixed", "delay": 1, "jitter": 1.1}} | backoff.jitter
            {"deduplication": {"ttl": 5}}          | deduplication.id
            {"deduplication": {"id": ""}}          | deduplication.id
            {"deduplication": {"id": "a", "mode": "throttle"}}        | deduplication.mode
            {"telemetry": {"metadata": {}}}        | telemetry.metadata
            """)
    void aFaultyOptionIsNamed(String json, String field) {
        assertThatThrownBy(() -> parse(json))
                .isInstanceOfSatisfying(
                        InvalidField.class, fault -> assertThat(fault.field()).isEqualTo(field));
    }

    @ParameterizedTest
    @CsvSource({"repeat, upsertJobScheduler", "parent, FlowProducer", "priorty, priority"})
    void aRefusedOptionSaysWhatToDoInstead(String name, String advice) {
        assertThatThrownBy(() -> parse("{\"" + name + "\": true}"))
                .hasMessageStartingWith(name + " is not supported")
                .hasMessageContaining(advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"delay": 5}                    | 1005
            {"delay": 5, "timestamp": 200}  | 205
            {"delay": 5, "timestamp": 0}    | 1005
            {"timestamp": 9000}             | 1000
            {"delay": -5, "timestamp": 200} | 1000
            {"delay": 4.2}                  | 1005
            {"delay": 9007199254740991}     | 31536000001000
            """)
    void aTimestampMovesOnlyTheStartOfADelay(String json, long dueAt) throws IOException {
        assertThat(Job.arriving("n", new byte[0], parse(json), 1000).dueAt()).isEqualTo(dueAt);
    }

    @Test
    void shorthandsAndNullsAreNormalised() throws IOException {
        assertThat(parse("{\"backoff\": 500, \"delay\": 2e3, \"jobId\": null}").json())
                .isEqualTo("{\"backoff\":{\"type\":\"fixed\",\"delay\":500},\"delay\":2000}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            []                                              | {}
            {"jobId": "", "repeat": false, "parent": false} | {}
            {"telemetry": [], "removeOnFail": []}           | {"telemetry":{},"removeOnFail":{}}
            {"telemetry": false, "backoff": []}             | {"telemetry":{},"backoff":false}
            {"delay": "-2.5", "attempts": "3"}              | {"delay":-2.5,"attempts":3}
            {"attempts": 9223372036854775807}               | {"attempts":9223372036854775807}
            {"debounce": {"id": 42}}                        | {"deduplication":{"id":"42"}}
            {"deduplication": false, "debounce": {"id": 1}} | {"deduplication":false}
            {"backoff": {"type": "own", "steps": [1.0, {}]}} | {"backoff":{"type":"own","steps":[1,{}]}}
            """)
    void whatBullMqTakesIsKept(String given, String kept) throws IOException {
        assertThat(parse(given).json()).isEqualTo(kept);
    }

    @Test
    void falseTurnsADefaultOff() throws IOException {
        JobOptions defaults = parse("{\"deduplication\": {\"id\": \"a\"}}");

        assertThat(parse("{\"deduplication\": false}").over(defaults).isDeduplicated())
                .isFalse();
    }

    @Test
    void defaultsFillOnlyTheGaps() throws IOException {
        JobOptions merged = parse("{\"attempts\": 1}").over(parse("{\"attempts\": 3, \"priority\": 2}"));

        assertThat(merged.json()).isEqualTo("{\"attempts\":1,\"priority\":2}");
        assertThat(JobOptions.restore(merged.json()).priority()).isEqualTo(2);
    }

    private static JobOptions parse(String json) throws IOException {
        return JobOptions.parse(Json.MAPPER.readTree(json));
    }
}
