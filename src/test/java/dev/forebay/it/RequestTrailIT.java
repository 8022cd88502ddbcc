package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RequestTrailIT extends HistoryTest {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

    @Test
    void everyReplyHasAnIdThatTheAccessLogRepeatsWithoutSecrets() {
        RunningGateway gateway =
                withAdminToken().with("server: { accessLog: true }").start();
        Map<String, Reply> byLine = Map.of(
                "method=POST path=/hooks/github status=200",
                        fromGitHub("github", "a", "{}")
                                .at("/hooks/github?access_token=hush")
                                .sendTo(gateway),
                "method=POST path=/hooks/none/... status=404", post(gateway, "none/hush", "{}"),
                "method=GET path=/other/... status=404", gateway.http().get("/other/hush"),
                "method=POST path=/v1/queues/jobs/jobs status=201", gateway.add("jobs", job("work")),
                "method=GET path=/admin/v1/status status=401", gateway.admin().get("/admin/v1/status"));

        byLine.forEach((line, reply) -> eventually(() -> assertThat(gateway.log())
                .containsPattern(
                        Pattern.quote(line) + " ms=\\d+ from=127.0.0.1 ref=" + UUID.fromString(refOf(reply)))));
        assertThat(refOf(gateway.admin().get("/livez"))).hasSize(36);
        assertThat(gateway.log()).doesNotContain("hush", "livez");
    }

    @Test
    void aWebhookThatGets503IsLoggedWithItsDeliveryId() {
        FaultProxy toRedis = stack.proxyTo(redis);
        RunningGateway gateway = withAdminToken()
                .redis(toRedis.url())
                .with("queues: { jobs: { outbox: never } }")
                .start();
        cutOff(gateway, toRedis);

        Reply reply = fromGitHub("github", "lost 1", "{}").sendTo(gateway);

        assertThat(reply.status()).isEqualTo(503);
        eventually(() -> assertThat(gateway.log())
                .containsPattern("A webhook got 503: source=github id=lost\\?1 cause=redis_\\w+ ref=" + refOf(reply)));
        assertThat(gateway.log()).doesNotContain("method=POST");
    }

    @Test
    void oneThatIsTurnedAwayForOverloadIsLoggedAndRecordedToo() throws IOException {
        RunningGateway gateway =
                withHistory().with("server: { maxConnections: 1 }").start();
        try (Socket occupant =
                new Socket(InetAddress.getLoopbackAddress(), gateway.http().port())) {
            gateway.awaitMetric(1, "forebay_http_connections");
            assertThat(fromGitHub("github", "crowded", "{}").sendTo(gateway).outcome())
                    .isEqualTo("503 overloaded");
        }

        eventually(() ->
                assertThat(gateway.log()).contains("A webhook got 503: source=github id=crowded cause=overloaded"));
        assertThat(fields(events(gateway, "id=crowded").get(0), "outcome", "refusal"))
                .isEqualTo("outcome=\"failed\" refusal=\"overloaded\"");
    }

    @Test
    void spansOfIntakeAndOfBothReplaysAreExportedAndWorkersContinueThem() throws IOException {
        StringWriter exported = new StringWriter();
        HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", request -> {
            exported.append(new String(request.getRequestBody().readAllBytes(), ISO_8859_1));
            request.sendResponseHeaders(200, -1);
            request.close();
        });
        collector.start();
        try {
            GatewayProcess gateway = withHistory()
                    .with("queues: { slow: { outbox: always } }")
                    .environment(
                            "OTEL_EXPORTER_OTLP_ENDPOINT",
                            "http://127.0.0.1:" + collector.getAddress().getPort())
                    .environment("OTEL_BSP_SCHEDULE_DELAY", "60000")
                    .spawn();
            String ref = refOf(post(gateway, "open", "{'id':'untraced','secret':'payload'}"));
            Hook.json("/hooks/open", "{}")
                    .with("traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01")
                    .sendTo(gateway);
            replay(gateway, "{'id':'untraced'}");
            gateway.add("slow", job("work"));
            gateway.awaitMetric(1, "forebay_outbox_drained_total", "queue=slow", "result=requeued");
            List<String> jobs = redis.waiting("jobs");
            stack.bullMq("jobs").workTraced().finish();
            gateway.terminate();
            gateway.awaitExit();

            List<String> traces = jobs.stream()
                    .map(id -> Jsons.parse(redis.job("jobs", id).get("returnvalue"))
                            .asText())
                    .toList();
            assertThat(traces).hasSize(3).doesNotHaveDuplicates().element(1).isEqualTo(TRACE);
            assertThat(traces)
                    .allSatisfy(trace -> assertThat(exported.toString())
                            .contains(new String(HexFormat.of().parseHex(trace), ISO_8859_1)));
            assertThat(exported.toString())
                    .contains(
                            "forebay",
                            "POST /hooks/{source}",
                            "POST /v1/queues/{queue}/jobs",
                            "history replay",
                            "outbox replay",
                            ref)
                    .doesNotContain("payload");
        } finally {
            collector.stop(0);
        }
    }

    @Test
    void aFaultyTracingVariableCostsOnlyTheTraces() {
        GatewayProcess gateway =
                stack.gateway().environment("OTEL_TRACES_EXPORTER", "pigeon").spawn();

        assertThat(gateway.add("jobs", job("work")).outcome()).isEqualTo("201 enqueued");
        assertThat(gateway.log()).contains("No traces are exported", "otel.traces.exporter");
    }
}
