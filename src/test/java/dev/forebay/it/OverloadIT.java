package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import dev.forebay.http.PlainClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests within every limit that cost far more than their size, against a process with a heap of 256 MB. */
class OverloadIT extends IntegrationTest {
    private static final String LARGE = "{\"text\":\"" + "x".repeat(5_000_000) + "\"}";
    private static final String HEADERS = "a:b\r\n".repeat(5000);

    private final List<PlainClient> strangers = new ArrayList<>();
    private GatewayProcess gateway;

    @AfterEach
    void theHeapNeverRanOut() throws IOException {
        hangUp();
        assertThat(gateway.log()).doesNotContain("OutOfMemoryError");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fallback", "always"})
    void theLargestWebhookReachesAHundredRoutes(String outbox) {
        start(100, "queues: { 'copy-*': { outbox: " + outbox + " } }");

        Reply reply = GitHub.push(gateway, "wide", LARGE);

        assertThat(reply.status()).isEqualTo(200);
        eventually(() -> assertThat(lengths(100)).containsOnly(1L));
    }

    @Test
    void largeWebhooksFromManySendersAreEachStoredWholeOrNotAtAll() {
        start(20, "{}");

        List<Reply> replies =
                stack.send(8, 8, n -> GitHub.push(gateway, "wide", LARGE)).finish();

        assertEachIsWholeOrRefused(replies, 20, 1);
    }

    @Test
    void arraysFromManySendersAreEachStoredWholeOrNotAtAllAndAQuietSourceIsNeverRefused() {
        start(10, "{}");
        Traffic quiet = stack.keepTrickling(1, () -> GitHub.push(gateway, "github", "{}"));

        List<Reply> replies = stack.send(60, 60, n -> publish(1000)).finish();

        assertThat(quiet.stop()).extracting(Reply::status).containsOnly(200);
        assertEachIsWholeOrRefused(replies, 10, 1000);
    }

    @Test
    void theMostJobsOfOneRequestAreStoredInOrderAndMoreAreRefusedWhole() {
        start(125, "{}");

        Reply tooMany = publish(801);
        Reply most = publish(800);

        assertThat(tooMany.outcome()).isEqualTo("400 too_many_jobs");
        assertThat(tooMany.body()).contains("send at most 800 at a time");
        assertThat(most.isAcknowledgement()).isTrue();
        eventually(() -> assertThat(lengths(125)).containsOnly(800L));
        List<String> ids = most.ids();
        assertThat(redis.waiting("copy-7"))
                .isEqualTo(IntStream.range(0, 800)
                        .mapToObj(event -> ids.get(125 * event + 7))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 9\r\n\r\n", ""})
    void strangersWhoNeverFinishTheirRequestsKeepNobodyOut(String end) throws IOException {
        start(1, "{}");

        stall(500, end);

        assertThat(GitHub.push(gateway, "github", "{}").outcome()).isEqualTo("200 enqueued");
    }

    @Test
    void aBudgetThatIsTooLargeForTheHeapStillLeavesTheGatewayUp() throws IOException {
        start(1, "server: { maxBufferedBytes: 100GB }");

        stall(500, "Content-Length: 9\r\n\r\n");
        hangUp();

        gateway.awaitMetric(0, "forebay_admission_used_bytes");
        gateway.awaitMetric(0, "forebay_admission_heap_full");
        assertThat(GitHub.push(gateway, "github", LARGE).status()).isEqualTo(200);
    }

    private void start(int routeCount, String settings) {
        String routes = IntStream.range(0, routeCount)
                .mapToObj("{ queue: copy-%d }"::formatted)
                .collect(Collectors.joining(", ", "[", "]"));
        gateway = stack.gateway().with("""
                queues: { "copy-*": {} }
                sources: { wide: { provider: github, secrets: ["${WEBHOOK_SECRET}"], routes: %1$s } }
                topics: { wide: { routes: %1$s } }
                clients: { tests: { publish: [wide] } }
                """.formatted(routes)).with(settings).spawn();
    }

    private Reply publish(int events) {
        String body = "[" + "{\"data\":1},".repeat(events - 1) + "{\"data\":1}]";
        return gateway.http().post("/v1/topics/wide/events", body, "Authorization", "Bearer " + RunningGateway.TOKEN);
    }

    /** Each head takes over half a megabyte once it is parsed. */
    private void stall(int connections, String end) throws IOException {
        while (strangers.size() < connections) {
            PlainClient stranger = new PlainClient(gateway.http().port());
            strangers.add(stranger.send("POST /hooks/github HTTP/1.1\r\n" + HEADERS + end));
        }
        eventually(() -> assertThat(gateway.metric("forebay_refusals_total", "code=overloaded"))
                .isGreaterThan(connections / 2.0));
    }

    private void hangUp() throws IOException {
        for (PlainClient stranger : strangers) {
            stranger.close();
        }
    }

    private void assertEachIsWholeOrRefused(List<Reply> replies, int routes, long events) {
        long stored = replies.stream().filter(Reply::isAcknowledgement).count();
        assertThat(stored).isPositive();
        assertThat(replies)
                .filteredOn(reply -> !reply.isAcknowledgement())
                .allSatisfy(reply -> assertThat(reply.outcome()).isEqualTo("503 overloaded"));
        eventually(() -> assertThat(lengths(routes)).containsOnly(stored * events));
    }

    private List<Long> lengths(int routes) {
        return IntStream.range(0, routes)
                .mapToObj(route -> redis.number("LLEN", "bull:copy-" + route + ":wait"))
                .toList();
    }
}
