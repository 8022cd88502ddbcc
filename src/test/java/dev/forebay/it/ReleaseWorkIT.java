package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.RunningGateway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The work that Postgres does for a release follows the rows that move, by its own counts. */
class ReleaseWorkIT extends BacklogTest {
    private static final int GROUPS = 3000;
    private static final int ROWS = 20_000;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rateLimit: { max: 1, duration: 1h } | NULL, NULL, now()        | 0
            ''                                  | 1, 3600000, now()        | n % 7
            ''                                  | NULL, NULL, now() + '1h' | n % 2000
            """)
    void aNewGatewayReleasesFreeJobsWithoutVisitingTheLimitedGroups(String limit, String own, String priority) {
        String settings = "maxWaiting: 100000, groups: { " + limit + " }";
        RunningGateway first = withQueue(settings).start();
        postgres.execute(
                "INSERT INTO forebay.groups SELECT 'jobs', n, %s FROM generate_series(0, %d) n".formatted(own, GROUPS));
        insertRows(2 * GROUPS, "(n - 1) / 2", priority);
        first.add("jobs", named("first", "priority: 5000, group: { id: first }"))
                .id();
        within(ofSeconds(60), () -> assertThat(postgres.outbox("pending")).doesNotContain("first"));
        assertThat(fields(first.answer("GET /jobs/groups"), "count", "limited")).isEqualTo("count=3000 limited=3000");
        long left = postgres.outboxSize();
        long before = countAfterClosing(first, "idx_scan", 2 * GROUPS + 1 - left);

        RunningGateway second = withQueue(settings).start();
        for (int n = 0; n < 3; n++) {
            second.add("jobs", named("free" + n, "priority: 5000, group: { id: free" + n + " }"))
                    .id();
            eventually(() -> assertThat(postgres.outboxSize()).isEqualTo(left));
        }
        second.answer("GET /jobs/groups");

        assertThat(countAfterClosing(second, "idx_scan", 2 * GROUPS + 4 - left) - before)
                .isLessThan(GROUPS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            outbox: always, maxAge: 1d                                     | 0       | 0
            outbox: always                                                 | 0       | n % 3
            maxWaiting: 100000, aging: { every: 1h }                       | 0       | 1
            maxWaiting: 100000, groups: {}                                 | n % 10  | 0
            maxWaiting: 100000, groups: {}                                 | n % 500 | 0
            maxWaiting: 100000, groups: { rateLimit: { max: 9, duration: 1ms } } | n % 500 | 0
            """)
    void underAnOldSnapshotTheReplayDoesNotReadItsDeletedRowsAgain(String settings, String group, String priority) {
        RunningGateway gateway = withQueue(settings).withoutBreakdowns().start();
        postgres.holdSnapshot();
        insertRows(ROWS, group, priority);
        within(ofSeconds(90), () -> assertThat(readyInRedis()).isEqualTo(ROWS));

        assertThat(countAfterClosing(gateway, "idx_tup_read", ROWS)).isLessThan(15L * ROWS);
    }

    @Test
    void underAnOldSnapshotWakingDoesNotReadTheWokenRowsAgain() {
        RunningGateway gateway =
                withQueue("maxWaiting: 100000").withoutBreakdowns().start();
        postgres.holdSnapshot();
        postgres.execute("""
                INSERT INTO forebay.outbox (queue, state, job_id, name, opts, release_at, arrived_at, event_at, data)
                SELECT 'jobs', 'scheduled', n, 'n', '{}', now() + (n - %1$d) * interval '1ms', now(), now(), '{}'
                FROM generate_series(1, %1$d) n
                """.formatted(ROWS));
        within(ofSeconds(90), () -> assertThat(readyInRedis()).isEqualTo(ROWS));

        assertThat(countAfterClosing(gateway, "idx_tup_read", ROWS)).isLessThan(20L * ROWS);
    }

    /** Sums a counter over all indexes. A connection reports what it has read when it closes, at the latest. */
    private long countAfterClosing(RunningGateway gateway, String counter, long deleted) {
        gateway.close();
        eventually(() -> {
            assertThat(postgres.texts("SELECT pid FROM pg_stat_activity WHERE application_name LIKE 'forebay-%'"))
                    .isEmpty();
            assertThat(postgres.number("SELECT n_tup_del FROM pg_stat_user_tables WHERE relname = 'outbox'"))
                    .isEqualTo(deleted);
        });
        return postgres.number("SELECT sum(" + counter + ")::bigint FROM pg_stat_user_indexes");
    }
}
