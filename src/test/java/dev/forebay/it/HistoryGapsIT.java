package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.RunningGateway;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryGapsIT extends HistoryTest {
    @Test
    void eventsWaitOutAnOutageAndThoseWithoutRoomAreCountedInSearches() {
        RunningGateway gateway =
                withHistory().with("history: { maxBufferedBytes: 32KB }").start();
        postgres.kill();
        for (int n = 0; n < 40; n++) {
            assertThat(post(gateway, "open", "{'id':'e%d','pad':'%s'}".formatted(n, "x".repeat(1000)))
                            .outcome())
                    .isEqualTo("200 enqueued");
        }
        eventually(() -> assertThat(answer(gateway, "GET /status").findValuesAsText("code"))
                .contains("history_unwritten", "history_gaps"));
        assertThat(ask(gateway, "GET /events").outcome()).isEqualTo("503 unavailable");
        int unrecorded = (int) gateway.metric("forebay_history_unrecorded_total", "reason=buffer_full");
        postgres.start();
        awaitOutbox(gateway);

        assertThat(unrecorded).isBetween(1, 39);
        gateway.awaitMetric(40 - unrecorded, "forebay_history_recorded_total");
        assertThat(ids(gateway, "")).hasSize(40 - unrecorded).doesNotHaveDuplicates();
        eventually(() -> assertThat(gapsOf(gateway, "id=e39"))
                .containsExactly("source=\"open\" reason=\"buffer_full\" count=" + unrecorded));
        assertThat(replay(gateway, "{'source':'open','dryRun':true}").get("gaps"))
                .hasSize(1);
        assertThat(gapsOf(gateway, "source=github")).isEmpty();
        assertThat(gapsOf(gateway, "until=1h")).isEmpty();
        assertThat(gapsOf(gateway, "since=" + Instant.now())).isEmpty();
    }

    @Test
    void aWriteWhoseReplyIsLostIsStoredOnce() {
        FaultProxy toPostgres = stack.proxyTo(postgres);
        RunningGateway gateway = withHistory().postgres(toPostgres.url()).start();
        Runnable release = postgres.hold("AFTER INSERT ON forebay.history_events");
        post(gateway, "open", "{'id':'once'}");
        postgres.awaitHeldInsert();
        assertThat(post(gateway, "github", "{}").status()).isEqualTo(401);
        toPostgres.cut();
        release.run();
        eventually(() -> assertThat(postgres.number("SELECT count(*) FROM forebay.history_events"))
                .isOne());
        toPostgres.restore();

        gateway.awaitMetric(2, "forebay_history_recorded_total");
        assertThat(postgres.texts("SELECT outcome FROM forebay.history_events ORDER BY request"))
                .containsExactly("accepted", "refused");
    }

    @Test
    void aGatewayThatStopsWritesAllAndOneThatIsKilledLeavesAGap() {
        RunningGateway stopping = withHistory().start();
        post(stopping, "open", "{'id':'last'}");
        stopping.close();
        GatewayProcess dying = withHistory().spawn();
        RunningGateway other = withHistory().start();
        assertThat(ids(other, "")).containsExactly("last");
        assertThat(postgres.number("SELECT count(*) FROM forebay.history_gaps")).isEqualTo(2);

        String before = Instant.now().toString();
        dying.kill();
        eventually(() -> assertThat(gapsOf(other, "since=" + before))
                .containsExactly("source=null reason=\"gateway_silent\" count=null"));
        assertThat(gapsOf(other, "since=" + Instant.now()))
                .as("while it may only be cut off")
                .hasSize(1);
        postgres.execute(
                "UPDATE forebay.history_gaps SET heard_at = heard_at - interval '15 minutes' WHERE heard_at < now() - interval '5 seconds'");
        eventually(() -> assertThat(gapsOf(other, "since=" + Instant.now())).isEmpty());
    }

    @Test
    void forgeriesAreCappedAndPushOutNeitherAcceptedEventsNorAnotherSourcesRefusals() {
        RunningGateway gateway = withHistory().with("""
            history: { refused: { maxSize: 200KB } }
            sources:
              a: &signed { provider: github, secrets: [s], routes: [{ queue: jobs }] }
              b: *signed
              c: *signed
              d: *signed
              quiet: *signed""").start();
        fromGitHub("github", "good", "{}").sendTo(gateway);
        fromGitHub("quiet", "rare", "{}").sendTo(gateway);
        List<String> flooded = List.of("github", "a", "b", "c", "d", "nowhere");
        for (int n = 0; n < 120; n++) {
            post(gateway, flooded.get(n % flooded.size()), "{'pad':'" + "x".repeat(5000) + "'}");
        }

        eventually(() -> {
            long kept = events(gateway, "outcome=refused&limit=1000").size();
            assertThat(postgres.number("SELECT sum(size) FROM forebay.history_chunks WHERE refused_at IS NOT NULL"))
                    .isLessThanOrEqualTo(200 << 10);
            List<JsonNode> gaps =
                    answer(gateway, "GET /events").get("gaps").valueStream().toList();
            assertThat(gaps)
                    .extracting(gap -> gap.get("reason").asText())
                    .contains("refusals_capped", "refusals_evicted");
            assertThat(kept
                            + gaps.stream()
                                    .mapToLong(gap -> gap.get("count").asLong())
                                    .sum())
                    .isEqualTo(121);
        });
        assertThat(ids(gateway, "")).contains("good", "rare");
        assertThat(gapsOf(gateway, "outcome=accepted")).isEmpty();
    }

    @Test
    void refusalsBeyondTheirRateAreCounted() {
        RunningGateway gateway = withHistory()
                .with("history: { refused: { rateLimit: { max: 3, duration: 1d } } }")
                .start();
        for (int n = 0; n < 5; n++) {
            assertThat(post(gateway, "unknown" + n, "{}").outcome()).isEqualTo("404 unknown_source");
        }

        assertThat(events(gateway, "")).hasSize(3);
        assertThat(gapsOf(gateway, "")).containsExactly("source=null reason=\"refusals_capped\" count=2");
    }

    private static List<String> gapsOf(RunningGateway gateway, String query) {
        return answer(gateway, "GET /events?" + query)
                .get("gaps")
                .valueStream()
                .map(gap -> fields(gap, "source", "reason", "count"))
                .toList();
    }
}
