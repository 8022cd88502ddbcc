package dev.forebay.http;

import static dev.forebay.http.PlainClient.head;
import static dev.forebay.http.PlainClient.post;
import static dev.forebay.http.ServerFixture.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.job.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AdmissionTest {
    private static final String SMALL_BUDGET = "maxBodySize: 1MB, maxBufferedBytes: 2MB";
    private static final String USED = "forebay_admission_used_bytes";
    private static final String JOBS = "/v1/queues/payments/jobs";
    private static final String ARRAY =
            post(JOBS, "[" + "{\"name\":\"slow\"},".repeat(999) + "{\"name\":\"slow\"}]", TOKEN);
    private static final String SMALL = post("/hooks/open", "{}");
    private static final String LARGE = post("/hooks/open", "\"" + "x".repeat(900_000) + "\"");
    private static final String HEADERS = "a:b\r\n".repeat(1000);

    @RegisterExtension
    final ServerFixture gateway = new ServerFixture();

    private final CompletableFuture<Outcome> store = new CompletableFuture<>();

    @Test
    void aRequestBeyondItsPartysTurnsIsRefusedWholeWhileOthersGetThrough() throws IOException {
        gateway.start("eventLoops: 2");
        List<PlainClient> stored = takeAllTurns();

        assertThat(gateway.ask(ARRAY).problem()).isEqualTo("503 overloaded");

        assertThat(gateway.jobs).hasSize(3000);
        assertThat(gateway.ask(LARGE).status()).isEqualTo(200);
        assertThat(gateway.ask(post(JOBS, "{\"name\":\"quick\"}", TOKEN)).status())
                .isEqualTo(201);
        store.complete(Outcome.ENQUEUED);
        for (PlainClient client : stored) {
            assertThat(client.reply().status()).isEqualTo(201);
        }
        gateway.awaitMetric(USED + " 0.0");
    }

    @Test
    void aRequestThatWaitsGoesOnOnceATurnIsFree() throws IOException {
        gateway.start("eventLoops: 2");
        takeAllTurns();
        PlainClient waiting = gateway.connect().send(ARRAY);
        gateway.awaitMetric("forebay_admission_waiting 1.0");

        store.complete(Outcome.ENQUEUED);

        assertThat(waiting.reply().json().path("jobs")).hasSize(1000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLargeBodyWaitsUnreadUntilThereIsRoom(boolean isDeclared) throws Exception {
        gateway.start(SMALL_BUDGET);
        gateway.outcomes.put("open", store);
        gateway.connect().send(LARGE);
        await().until(() -> gateway.jobs.size() == 1);
        gateway.outcomes.clear();
        // This one leaves too little for the next, although it has sent only its start.
        PlainClient slow = gateway.connect().send(LARGE.substring(0, 800_000));
        await().until(() -> gateway.metric("forebay_http_buffered_bytes") > 1_690_000);
        String body = "x".repeat(900_000);
        String chunked = head("POST /hooks/open", "Transfer-Encoding: chunked") + Integer.toHexString(body.length())
                + "\r\n" + body + "\r\n0\r\n\r\n";
        PlainClient waiting = gateway.connect();
        FutureTask<PlainClient> sending = new FutureTask<>(() -> waiting.send(isDeclared ? LARGE : chunked));
        new Thread(sending).start();

        gateway.awaitMetric("forebay_admission_waiting 1.0");
        assertThat(gateway.metric("forebay_http_buffered_bytes")).isLessThan(1_700_000 + 200_000);
        slow.close();
        store.complete(Outcome.ENQUEUED);

        assertThat(sending.get().reply().status()).isEqualTo(200);
        assertThat(gateway.jobs.get(1).data()).hasSizeGreaterThan(900_000);
        gateway.awaitMetric(USED + " 0.0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "POST /hooks/open HTTP/1.1\r\nContent-Length: 9\r\n%s\r\n",
                "POST /hooks/open HTTP/1.1\r\n%s",
                "POST /hooks/open HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n%s"
            })
    void unfinishedRequestsAreCountedAndLeaveRoomAtTheirOwnSource(String unfinished) throws IOException {
        gateway.start(SMALL_BUDGET);
        List<PlainClient> stalled = new ArrayList<>();
        for (int count = 0; count < 50; count++) {
            stalled.add(gateway.connect().send(unfinished.formatted(HEADERS)));
        }

        await().until(() -> gateway.metric("forebay_refusals_total{code=\"overloaded\"}") >= 40);
        assertThat(gateway.metric(USED)).isLessThan(2 << 20);
        assertThat(gateway.ask(SMALL).status()).isEqualTo(200);
        for (PlainClient client : stalled) {
            client.close();
        }
        gateway.awaitMetric(USED + " 0.0");
    }

    @Test
    void aStalledUploadKeepsItsRoomOnlyUntilAnotherNeedsIt() throws IOException {
        gateway.start(SMALL_BUDGET);
        String start = LARGE.substring(0, 70_000);
        PlainClient first = gateway.connect().send(start);
        PlainClient second = gateway.connect().send(start);
        await().until(() -> gateway.metric(USED) > 1_800_000);

        await().until(() -> gateway.ask(LARGE).status() == 200);

        await().until(() -> gateway.metric(USED) < 1_000_000);
        assertThat(List.of(first.hasReply(), second.hasReply())).contains(true);
        assertThat((first.hasReply() ? first : second).reply().problem()).isEqualTo("503 overloaded");
    }

    @Test
    void aReplyIsCountedUntilItsClientHasReadIt() throws IOException {
        gateway.start("");
        PlainClient client = gateway.connect().send(head("GET /openapi.json").repeat(400));

        await().until(() -> gateway.metric(USED) > 0);
        for (int count = 0; count < 400; count++) {
            assertThat(client.reply().status()).isEqualTo(200);
        }

        gateway.awaitMetric(USED + " 0.0");
    }

    @Test
    void aPipelinedRequestIsNoLongerCountedOnceItIsAnswered() throws IOException {
        gateway.start("");
        gateway.outcomes.put("slow", store);
        PlainClient client = gateway.connect().send(post(JOBS, "{\"name\":\"slow\"}", TOKEN));
        client.send(post("/hooks/open", "x".repeat(10_000)));
        await().until(() -> gateway.metric(USED) > 6000);

        store.complete(Outcome.ENQUEUED);

        assertThat(List.of(client.reply().status(), client.reply().status())).containsExactly(201, 200);
        gateway.awaitMetric(USED + " 0.0");
    }

    @Test
    void theLongestArrayGoesToTheStoresInOnePart() throws IOException {
        gateway.start("");
        gateway.outcomes.put("slow", store);
        String job = "{\"name\":\"slow\",\"data\":\"" + "x".repeat(1000) + "\"}";

        gateway.connect().send(post(JOBS, Collections.nCopies(1000, job).toString(), TOKEN));

        await().until(() -> gateway.jobs.size() == 1000);
    }

    @Test
    void aHeadOfManyLinesIsServedExceptInAFlood() throws IOException {
        gateway.start(SMALL_BUDGET);
        String manyLines = post("/hooks/open", "{}", "a:b\r\n".repeat(150).strip());
        assertThat(gateway.ask(manyLines).status()).isEqualTo(200);

        for (int count = 0; count < 20; count++) {
            gateway.connect().send("POST /hooks/open HTTP/1.1\r\n" + HEADERS);
        }
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> gateway.metric("forebay_refusals_total{code=\"overloaded\"}") > 0);

        assertThat(gateway.connect().send(manyLines).isClosedByServer()).isTrue();
        assertThat(gateway.ask(post("/hooks/open", "[" + "1,\n".repeat(300) + "1]"))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aVeryLargeHeadIsServedAndEndsItsConnection() throws IOException {
        gateway.start("");
        PlainClient client = gateway.connect().send(post("/hooks/open", "{}", "Cookie: " + "x".repeat(9000)));

        assertThat(client.reply().status()).isEqualTo(200);
        assertThat(client.isClosedByServer()).isTrue();
    }

    /** A party's half of the turns, and the overdraft. */
    private List<PlainClient> takeAllTurns() throws IOException {
        gateway.outcomes.put("slow", store);
        List<PlainClient> clients = List.of(
                gateway.connect().send(ARRAY),
                gateway.connect().send(ARRAY),
                gateway.connect().send(ARRAY));
        await().until(() -> gateway.jobs.size() == 3000);
        return clients;
    }
}
