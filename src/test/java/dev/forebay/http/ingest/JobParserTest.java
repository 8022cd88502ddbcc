package dev.forebay.http.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.base.Json;
import dev.forebay.config.Configs;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Job;
import dev.forebay.queue.Queues;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobParserTest {
    private static final Queues QUEUES = Configs.of("""
            queues:
              q: { defaults: { attempts: 3, priority: 1 } }
              small: { type: stream, maxJobSize: 4 }
            """).queues();

    @Property(seed = "1", tries = 300)
    void dataKeepsItsBytesWhereverItStands(@ForAll("values") String data, @ForAll("gaps") String gap) {
        String field = "\"data\"" + gap + ":" + gap + data + gap;
        String body = "\uFEFF[{" + field + "," + gap + "\"name\":\"é\"},{\"name\":\"b\"," + field + "}]";

        assertThat(parse("q", body))
                .extracting(job -> new String(job.data(), UTF_8))
                .containsExactly(data, data);
    }

    @Provide
    Arbitrary<String> values() {
        Arbitrary<String> scalars = Arbitraries.of(
                "null",
                "true",
                "0",
                "-1.10",
                "1E+400",
                "8202522731445525542",
                "\"\"",
                "\", \"",
                "\"😀\\\"\\u0000\\ud800\"",
                "\"" + "x".repeat(5000) + "\"");
        return Arbitraries.recursive(
                () -> scalars,
                inner -> inner.list()
                        .ofMaxSize(3)
                        .flatMap(items -> Arbitraries.of(
                                "[ " + String.join(" ,", items) + "]",
                                items.stream()
                                        .map(item -> "\"k\" :" + item)
                                        .collect(Collectors.joining(",\n", "{", " }")))),
                0,
                3);
    }

    @Provide
    Arbitrary<String> gaps() {
        return Arbitraries.strings().withChars(" \t\r\n").ofMaxLength(3);
    }

    @Property(seed = "1", tries = 500)
    void aDamagedBodyIsRefusedOrYieldsValidData(@ForAll int place, @ForAll byte damage, @ForAll boolean cutShort) {
        byte[] body = "[{\"data\":{\"a\":[1,\"b\"]},\"name\":\"n\",\"opts\":{\"delay\":1}},{\"name\":\"m\",\"data\":7}]"
                .getBytes(UTF_8);
        int at = Math.floorMod(place, body.length);
        body[at] = damage;
        try {
            assertThat(JobParser.parse(
                                    cutShort ? Arrays.copyOf(body, at) : body,
                                    QUEUES.find("q").config(),
                                    0)
                            .jobs())
                    .allMatch(job -> Json.isValue(job.data()));
        } catch (Problem problem) {
            assertThat(problem.code().status()).isEqualTo(400);
        }
    }

    @Test
    void optionsLieOverTheQueuesDefaultsAndDataDefaultsToAnObject() {
        Job job = parse("q", "{\"name\":\"n\",\"opts\":{\"jobId\":\"order-1\",\"priority\":7}}")
                .get(0);

        assertThat(job.id()).isEqualTo("order-1");
        assertThat(job.data()).asString(UTF_8).isEqualTo("{}");
        assertThat(job.options().json()).isEqualTo("{\"attempts\":3,\"priority\":7,\"jobId\":\"order-1\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            q     | ''                                          | INVALID_JSON  | The body is empty
            q     | {"name":"n","data":{]}                      | INVALID_JSON  | The body is not valid JSON near line 1
            q     | {"name":"n"} {"name":"n"}                   | INVALID_JSON  | The body holds more than one
            q     | 7                                           | INVALID_JOB   | The body must be a job
            q     | [{"name":"n"}, null]                        | INVALID_JOB   | [1] must be a job
            q     | {"data":1}                                  | INVALID_JOB   | name is required
            q     | {"name":1}                                  | INVALID_JOB   | name must be a string
            q     | {"name":"a\\u0000"}                         | INVALID_JOB   | name must not contain NUL
            q     | {"name":"a\\ud800"}                         | INVALID_JOB   | name must not contain NUL
            q     | {"name":"n","data":1,"data":2}              | INVALID_JOB   | data appears twice
            q     | {"name":"n","options":{}}                   | INVALID_JOB   | options is not a field
            q     | {"name":"n","opts":[1]}                     | INVALID_JOB   | opts must be an object
            q     | [{"name":"n","opts":{"jobId":"123"}}]       | INVALID_JOB   | [0].opts.jobId must not be an integer
            q     | [{"name":"n","data":"é","opts":{"sizeLimit":4}},{"name":"n","data":"é","opts":{"sizeLimit":3}}] | JOB_TOO_LARGE | [1].data is larger than the job's sizeLimit
            small | {"name":"n","opts":{"attempts":1}}          | INVALID_JOB   | opts.attempts is not supported by a stream
            q     | {"name":"n","opts":{"priority":2097152}}    | INVALID_JOB   | opts.priority must be a whole number from 0 to 2097151
            q     | {"name":"n","opts":{"group":{"id":"a"}}}    | INVALID_JOB   | opts.group is not supported by a queue without `groups`
            small | [{"name":"n","data":1234},{"name":"n","data":12345}] | JOB_TOO_LARGE | [1].data is larger
            """)
    void aFaultIsNamed(String queue, String body, Problem.Code code, String detail) {
        assertThatThrownBy(() -> parse(queue, body))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code))
                .hasMessageStartingWith(detail);
    }

    @Test
    void lengthDepthAndEncodingAreLimited() {
        String job = "{\"name\":\"n\"}";

        assertThat(parse("q", Collections.nCopies(1000, job).toString())).hasSize(1000);
        assertThatThrownBy(() -> parse("q", Collections.nCopies(1001, job).toString()))
                .hasMessageContaining("at most 1000 jobs");
        assertThatThrownBy(() -> parse("q", "{\"data\":" + "[".repeat(100_000))).hasMessageContaining("500 levels");
        assertThatThrownBy(() -> parse("q", "{\"opts\":[" + "0,".repeat(3000) + "0]}"))
                .hasMessageContaining("at most 4KB");
        assertThatThrownBy(() -> JobParser.parse(
                        "{\"name\":\"é\"}".getBytes(ISO_8859_1),
                        QUEUES.find("q").config(),
                        0))
                .hasMessageContaining("not UTF-8");
    }

    private static List<Job> parse(String queue, String body) {
        return JobParser.parse(body.getBytes(UTF_8), QUEUES.find(queue).config(), 0)
                .jobs();
    }
}
