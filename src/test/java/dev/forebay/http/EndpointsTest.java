package dev.forebay.http;

import static dev.forebay.http.PlainClient.head;
import static dev.forebay.http.PlainClient.post;
import static dev.forebay.http.ServerFixture.TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.LogCapture;
import dev.forebay.http.PlainClient.Reply;
import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointsTest {
    private static final String JOBS = "/v1/queues/payments/jobs";
    private static final String SIGNED_BODY = "what do ya want for nothing?";
    private static final String SIGNATURE =
            "X-Hub-Signature-256: sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

    @RegisterExtension
    final ServerFixture gateway = new ServerFixture();

    @BeforeEach
    void start() {
        gateway.start("");
    }

    @Test
    void everyRefusedSignatureIsCountedAndTheFirstIsLogged() throws IOException {
        try (LogCapture log = new LogCapture()) {
            gateway.ask(post("/hooks/github?access_token=hush", "tampered", SIGNATURE));
            gateway.ask(post("/hooks/github", "tampered", SIGNATURE));

            gateway.awaitMetric("forebay_signature_failures_total{check=\"mismatch\",source=\"github\"} 2.0");
            assertThat(log.text()).containsOnlyOnce("check=mismatch url=http://localhost/hooks/github ");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/hooks/github", "/hooks/github/", "/hooks/github?a=%"})
    void aSignedWebhookBecomesAJob(String path) throws IOException {
        Reply reply = gateway.ask(post(path, SIGNED_BODY, SIGNATURE, "X-GitHub-Event: push"));

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.headers()).containsEntry("forebay-status", "enqueued");
        assertThat(gateway.jobs).extracting(Job::name).containsExactly("push");
        gateway.awaitMetric("forebay_request_duration_seconds_count{endpoint=\"hooks\"} 1");
    }

    @Test
    void aWrongSignatureLearnsNothingAndStoresNothing() throws IOException {
        Reply reply = gateway.ask(post("/hooks/github", SIGNED_BODY, "X-Hub-Signature-256: sha256=" + "0".repeat(64)));

        assertThat(reply.problem()).isEqualTo("401 invalid_signature");
        assertThat(reply.toString()).doesNotContain("5bdcc146", "Jefe");
        assertThat(gateway.jobs).isEmpty();
        gateway.awaitMetric("forebay_refusals_total{code=\"invalid_signature\"} 1.0");
    }

    @Test
    void aSenderRetriesOnlyIfAJobFailed() throws IOException {
        gateway.answer("copy", Outcome.parked(Reason.JOB_TOO_LARGE));
        Reply parked = gateway.ask(post("/hooks/both", "{}"));
        gateway.answer("copy", Outcome.failed(Reason.QUEUE_FULL));
        Reply failed = gateway.ask(post("/hooks/both", "{}"));

        assertThat(parked.status()).isEqualTo(200);
        assertThat(parked.headers()).containsEntry("forebay-status", "enqueued, parked");
        assertThat(failed.problem()).isEqualTo("503 unavailable");
        assertThat(failed.headers()).containsKey("retry-after");
        assertThat(failed.json().at("/jobs/1/route").asText()).isEqualTo("audit");
    }

    @Test
    void oneJobGetsOneResult() throws IOException {
        gateway.answer("n", Outcome.deferred(Reason.REDIS_OOM));

        Reply reply =
                gateway.ask(post("/v1/queues/emails-e%20u/jobs", "{\"name\":\"n\",\"opts\":{\"jobId\":\"a\"}}", TOKEN));

        assertThat(reply.status()).isEqualTo(202);
        assertThat(reply.body())
                .isEqualTo("{\"id\":\"a\",\"queue\":\"emails-e u\",\"status\":\"deferred\",\"reason\":\"redis_oom\"}");
    }

    @ParameterizedTest
    @CsvSource({
        "'', 200",
        "duplicate expired, 200",
        "duplicate enqueued, 201",
        "enqueued deferred, 202",
        "deferred failed, 503"
    })
    void aListGetsTheStatusOfItsLeastSettledJob(String statuses, int expected) throws IOException {
        List<String> names = statuses.isEmpty() ? List.of() : List.of(statuses.split(" "));
        Arrays.stream(Status.values())
                .forEach(status -> gateway.answer(status.label(), new Outcome(status, null, null, 0, null)));

        Reply reply = gateway.ask(post(
                JOBS,
                names.stream()
                        .map(name -> "{\"name\":\"" + name + "\"}")
                        .toList()
                        .toString(),
                TOKEN));

        assertThat(reply.status()).isEqualTo(expected);
        assertThat(reply.json().get("jobs").findValuesAsText("status")).isEqualTo(names);
    }

    @Test
    void oneBadJobKeepsItsWholeListOut() throws IOException {
        Reply reply = gateway.ask(post(JOBS, "[{\"name\":\"a\"},{\"name\":\"b\",\"opts\":{\"delay\":true}}]", TOKEN));

        assertThat(reply.problem()).isEqualTo("400 invalid_job");
        assertThat(reply.json().get("field").asText()).isEqualTo("[1].opts.delay");
        assertThat(gateway.jobs).isEmpty();
    }

    @Test
    void aLargeBodyTakesTheSamePathAsASmallOne() throws IOException {
        String data = "\"" + "x".repeat(1 << 20) + "\"";

        assertThat(gateway.ask(post(JOBS, "{\"name\":\"n\",\"data\":" + data + "}", TOKEN))
                        .status())
                .isEqualTo(201);
        assertThat(gateway.ask(post("/hooks/github", data, SIGNATURE)).problem())
                .isEqualTo("401 invalid_signature");
        assertThat(gateway.jobs)
                .extracting(job -> new String(job.data(), UTF_8))
                .containsExactly(data);
    }

    @ParameterizedTest
    @CsvSource({
        "POST /v1/queues/payments/jobs, X: y, 401 unauthorized",
        "POST /v1/queues/nope/jobs, Authorization: Bearer billing, 401 unauthorized",
        "POST /v1/queues/audit/jobs, " + TOKEN + ", 403 forbidden",
        "POST /v1/queues/nope/jobs, " + TOKEN + ", 404 unknown_queue",
        "POST /v1/queues/emails-%00/jobs, " + TOKEN + ", 404 unknown_queue",
        "POST /v1/queues/%zz/jobs, " + TOKEN + ", 400 bad_request",
        "PUT /v1/queues/payments/jobs, " + TOKEN + ", 405 method_not_allowed",
        "POST /v1/other, X: y, 404 not_found",
        "POST /metrics, X: y, 404 not_found",
        "POST /hooks/nope, X: y, 404 unknown_source",
        "GET /hooks/open, X: y, 405 method_not_allowed"
    })
    void aRefusalLeavesTheConnectionUsable(String request, String header, String problem) throws IOException {
        PlainClient client = gateway.connect();

        assertThat(client.send(head(request, header, "Content-Length: 2") + "{}")
                        .reply()
                        .problem())
                .isEqualTo(problem);
        assertThat(gateway.jobs).isEmpty();
        assertThat(client.send(post("/hooks/open", "{}")).reply().status()).isEqualTo(200);
    }
}
