package dev.forebay.admin.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.config.Configs;
import dev.forebay.fixture.TestClock;
import dev.forebay.job.Verdict;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.metrics.Subject;
import dev.forebay.queue.QueueRegistry;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosisTest {
    private final TestClock clock = new TestClock();
    private final Metrics metrics =
            new Metrics(new QueueRegistry(Configs.of("queues: { q: {} }").queues()), clock);
    private final SourceMetrics github = metrics.ofSource("github");

    @Test
    void refusalIsCriticalWhileItGoesOnThenAWarningThenOver() {
        refuse("unknown_source", "gihtub", 1);
        assertThat(headlines()).containsExactly("critical Webhooks are being refused");
        clock.advance(Snapshot.ONGOING_MILLIS);
        assertThat(headlines()).containsExactly("warning Webhooks were refused");
        clock.advance(Snapshot.LATELY_MILLIS);
        assertThat(headlines()).isEmpty();
        assertThat(Diagnosis.losses(snapshot(0))).containsExactly("No acknowledged job is known to be lost.");
    }

    @Test
    void sourceWithAWrongSecretStaysSuspectUntilOneOfItsRequestsIsVerified() {
        github.note(Verdict.ACCEPTED);
        clock.advance(1);
        refuse("invalid_signature", "github", 1);
        clock.advance(2 * Snapshot.LATELY_MILLIS);
        assertThat(headlines()).containsExactly("warning Webhooks were refused");

        github.note(Verdict.ACCEPTED);
        assertThat(headlines()).isEmpty();
    }

    @Test
    void manySubjectsGiveAFewFindingsThatCountThemAll() {
        IntStream.rangeClosed(1, 20).forEach(n -> refuse("unknown_source", "s" + n, n));

        List<JsonNode> findings = findings(0);

        assertThat(findings)
                .map(finding -> finding.get("count").asLong())
                .containsExactly(20L, 19L, 18L, 17L, 16L, 120L);
        assertThat(findings.get(5).get("cause").asText()).startsWith("120 webhooks for other sources got 404");
    }

    @Test
    void outboxThatTakesWritesButCannotBeReadIsAFinding() {
        assertThat(findings(60_000)).singleElement().asString().contains("1m 0s old");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NOAUTH Authentication required. | refuses the password
            no primary is known: WRONGPASS invalid username-password pair | refuses the password
            READONLY You can't write against a read only replica. | is a replica
            Failed to resolve 'redis.invalid' | cannot be found
            Connection refused: 127.0.0.1:6379 |
            no reply in 500 ms |
            """)
    void faultOfRedisHasItsOwnRemedy(String fault, String title) {
        assertThat(Remedy.ofRedis(fault).map(Remedy::title).orElse(null)).isEqualTo(title);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            password authentication failed for user "forebay" (28P01) | refuses the login
            database "other" does not exist (3D000) | lacks the database
            no connection in 1500 ms; before that, the server is read-only | is read-only
            the connection was closed |
            """)
    void faultOfPostgresHasItsOwnRemedy(String fault, String title) {
        assertThat(Remedy.ofPostgres(fault).map(Remedy::title).orElse(null)).isEqualTo(title);
    }

    private void refuse(String code, String source, int count) {
        metrics.incidents()
                .note(Incidents.Kind.REQUESTS_REFUSED, code, new Subject(Subject.Type.SOURCE, source), "Why", count);
    }

    private List<String> headlines() {
        return findings(0).stream()
                .map(finding -> finding.get("severity").asText() + " "
                        + finding.get("title").asText())
                .toList();
    }

    private List<JsonNode> findings(long outboxAgeMillis) {
        return Diagnosis.findings(snapshot(outboxAgeMillis)).stream()
                .<JsonNode>map(Finding::toJson)
                .toList();
    }

    private Snapshot snapshot(long outboxAgeMillis) {
        return new Snapshot(
                true,
                List.of(),
                List.of(),
                new OutboxStatus("db", null, false),
                null,
                null,
                outboxAgeMillis,
                List.of(),
                Map.of("github", github),
                metrics.incidents().all(),
                0,
                null,
                null,
                List.of(),
                Map.of());
    }
}
