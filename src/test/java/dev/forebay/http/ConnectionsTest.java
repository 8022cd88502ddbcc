package dev.forebay.http;

import static dev.forebay.http.PlainClient.head;
import static dev.forebay.http.PlainClient.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.http.PlainClient.Reply;
import dev.forebay.job.Outcome;
import io.vertx.core.Future;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectionsTest {
    private static final String HOOK = "POST /hooks/open";
    private static final String CHUNKED = head(HOOK, "Transfer-Encoding: chunked");
    private static final String SMALL = post("/hooks/open", "{}");

    @RegisterExtension
    final ServerFixture gateway = new ServerFixture();

    @Test
    void theSizeLimitAppliesHoweverABodyIsFramed() throws IOException {
        gateway.start("maxBodySize: 8");

        assertThat(gateway.ask(post("/hooks/open", "12345678")).status()).isEqualTo(200);
        assertThat(gateway.ask(CHUNKED + "3\r\n[1,\r\n2\r\n2]\r\n0\r\n\r\n").status())
                .isEqualTo(200);
        assertThat(gateway.ask(post("/hooks/open", "x".repeat(4 << 20))).problem())
                .isEqualTo("413 body_too_large");
        assertThat(gateway.ask(CHUNKED + "5\r\n12345\r\n4\r\n6789\r\n").problem())
                .isEqualTo("413 body_too_large");
        assertThat(gateway.jobs).hasSize(2);
        assertThat(gateway.jobs.get(1).data()).asString(UTF_8).endsWith("\"body\":[1,2]}");
        gateway.awaitMetric("forebay_http_buffered_bytes 0.0");
    }

    @Test
    void continueIsSentOnlyForABodyThatIsWanted() throws IOException {
        gateway.start("maxBodySize: 8");
        PlainClient client = gateway.connect();

        assertThat(client.send(head(HOOK, "Expect: 100-continue", "Content-Length: 2"))
                        .reply()
                        .status())
                .isEqualTo(100);
        assertThat(client.send("{}").reply().status()).isEqualTo(200);
        Reply refused = client.send(head(HOOK, "Expect: 100-continue", "Content-Length: 9"))
                .reply();
        assertThat(refused.problem()).isEqualTo("413 body_too_large");
        assertThat(refused.headers()).containsEntry("connection", "close");
    }

    @Test
    void aBodyCountsAgainstAllLoopsUntilItsReply() throws IOException {
        gateway.start("maxBodySize: 8, maxBufferedBytes: 9");
        CompletableFuture<Outcome> store = new CompletableFuture<>();
        gateway.outcomes.put("open", store);
        PlainClient first = gateway.connect().send(post("/hooks/open", "12345678"));
        gateway.awaitMetric("forebay_http_buffered_bytes 8.0");

        Reply refused = gateway.ask(SMALL);
        store.complete(Outcome.ENQUEUED);

        assertThat(refused.problem()).isEqualTo("503 overloaded");
        assertThat(refused.headers()).containsKey("retry-after");
        assertThat(first.reply().status()).isEqualTo(200);
        assertThat(gateway.ask(SMALL).status()).isEqualTo(200);
    }

    @Test
    void aClientThatLeavesMidBodyFreesItsBytes() throws IOException {
        gateway.start("");
        PlainClient client = gateway.connect().send(head(HOOK, "Content-Length: 1000") + "12345");
        gateway.awaitMetric("forebay_http_buffered_bytes 5.0");

        client.close();

        gateway.awaitMetric("forebay_http_buffered_bytes 0.0");
        assertThat(gateway.jobs).isEmpty();
    }

    @Test
    void aStalledBodyTimesOutButASlowStoreDoesNot() throws IOException {
        gateway.start("requestTimeout: 300ms");
        CompletableFuture<Outcome> store = new CompletableFuture<>();
        gateway.outcomes.put("open", store);
        PlainClient waiting = gateway.connect().send(SMALL);
        PlainClient stalled = gateway.connect().send(head(HOOK, "Content-Length: 9") + "{");

        assertThat(stalled.reply().problem()).isEqualTo("408 request_timeout");
        assertThat(stalled.isClosedByServer()).isTrue();
        store.complete(Outcome.ENQUEUED);
        assertThat(waiting.reply().status()).isEqualTo(200);
    }

    @Test
    void aConnectionWithoutAWholeHeadIsClosed() throws IOException {
        gateway.start("idleTimeout: 200ms");

        assertThat(gateway.connect().isClosedByServer()).isTrue();
        assertThat(gateway.connect().send("POST /hooks/open HTTP/1.1\r\nHo").isClosedByServer())
                .isTrue();
    }

    @Test
    void aConnectionBeyondTheLimitIsToldSo() throws IOException {
        gateway.start("maxConnections: 1");
        PlainClient first = gateway.connect();
        gateway.awaitMetric("forebay_http_connections 1.0");

        assertThat(gateway.ask(SMALL).problem()).isEqualTo("503 overloaded");
        first.close();
        gateway.awaitMetric("forebay_http_connections 0.0");
        assertThat(gateway.ask(SMALL).status()).isEqualTo(200);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        gateway.start("");
        gateway.answer("open", Outcome.ENQUEUED);
        PlainClient client =
                gateway.connect().send((SMALL + post("/hooks/nope", "{}") + head("GET /v1/x")).repeat(100));

        for (int round = 0; round < 100; round++) {
            assertThat(client.reply().status()).isEqualTo(200);
            assertThat(client.reply().problem()).isEqualTo("404 unknown_source");
            assertThat(client.reply().problem()).isEqualTo("404 not_found");
        }
    }

    @Test
    void aClientThatNeverReadsIsCutOff() throws IOException {
        gateway.start("idleTimeout: 1s");
        PlainClient client = gateway.connect();
        String requests = head("GET /").repeat(1000);

        assertThatThrownBy(() -> {
                    for (int round = 0; round < 1000; round++) {
                        client.send(requests);
                    }
                })
                .isInstanceOf(SocketException.class);
        gateway.awaitMetric("forebay_http_connections 0.0");
    }

    @Test
    void brokenHttpGetsAProblem() throws IOException {
        gateway.start("");

        assertThat(gateway.ask("hello\r\n\r\n").problem()).isEqualTo("400 bad_request");
        assertThat(gateway.ask(head(HOOK, "Content-Length: two")).problem()).isEqualTo("400 bad_request");
        assertThat(gateway.ask("POST /v1/queues/payments/jobs HTTP/1.1\r\n\r\n").problem())
                .isEqualTo("400 bad_request");
        assertThat(gateway.ask(head("GET /" + "x".repeat(9000))).problem()).isEqualTo("414 url_too_long");
        assertThat(gateway.ask(head(HOOK, "X: " + "x".repeat(33_000))).problem())
                .isEqualTo("431 headers_too_large");
        assertThat(gateway.ask(CHUNKED + "2\r\n{}\r\nxyz\r\n").problem()).isEqualTo("400 bad_request");
        assertThat(gateway.jobs).isEmpty();
    }

    @Test
    void aStoppingServerStillServesButClosesEachConnection() throws IOException {
        gateway.start("");
        gateway.server().beginShutdown();
        PlainClient client = gateway.connect();

        Reply reply = client.send(SMALL).reply();

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.headers()).containsEntry("connection", "close");
        assertThat(client.isClosedByServer()).isTrue();
    }

    @Test
    void shutdownFinishesTheRequestsInFlight() throws IOException {
        gateway.start("");
        CompletableFuture<Outcome> store = new CompletableFuture<>();
        gateway.outcomes.put("open", store);
        PlainClient stored = gateway.connect().send(SMALL);
        PlainClient sending = gateway.connect().send(head(HOOK, "Content-Length: 2") + "{");
        PlainClient idle = gateway.connect();
        gateway.awaitMetric("forebay_http_buffered_bytes 3.0");
        gateway.awaitMetric("forebay_http_connections 3.0");

        Future<Void> stopped = gateway.server().shutdown(Duration.ofMinutes(1));

        assertThat(idle.isClosedByServer()).isTrue();
        assertThat(stopped.isComplete()).isFalse();
        store.complete(Outcome.ENQUEUED);
        assertThat(stored.reply().status()).isEqualTo(200);
        assertThat(sending.send("}").reply().status()).isEqualTo(200);
        stopped.await();
        assertThatThrownBy(gateway::connect).isInstanceOf(ConnectException.class);
    }
}
