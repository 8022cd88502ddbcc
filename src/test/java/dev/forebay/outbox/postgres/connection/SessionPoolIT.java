package dev.forebay.outbox.postgres.connection;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.forebay.config.ConfigLoader;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.MovingProxy;
import dev.forebay.fixture.PostgresPair;
import dev.forebay.fixture.PostgresStore;
import dev.forebay.fixture.Stack;
import dev.forebay.outbox.OutboxFailure;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.Tuple;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which connections a pool keeps, and which it drops. */
@Timeout(180)
class SessionPoolIT {
    private static final String BACKEND = "SELECT pg_backend_pid()";
    private static final String PORT = "SHOW port";
    private static final String BACKENDS =
            "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'forebay-pool'";
    private static final String MIGRATIONS =
            "CREATE SCHEMA forebay; CREATE TABLE forebay.migrations AS SELECT 7 AS version";
    private static final Duration LONG = Duration.ofHours(1);

    private final Stack stack = new Stack();
    private final PostgresStore server = stack.postgres();
    private final Vertx vertx = Vertx.vertx();
    private final Context loop = vertx.getOrCreateContext();

    @TempDir
    private Path folder;

    @AfterEach
    void stopEverything() {
        vertx.close().await();
        stack.close();
    }

    @ParameterizedTest
    @CsvSource({"25006, false", "57P03, false", "08006, false", "58030, false", "23505, true", "57014, true"})
    void connectionOutlivesOnlyAnErrorOfItsStatement(String state, boolean kept) {
        Postgres postgres = open(server.url(), 1, LONG);
        String before = ask(postgres, BACKEND);

        assertThatThrownBy(() -> ask(postgres, "DO $$ BEGIN RAISE SQLSTATE '" + state + "'; END $$"))
                .hasMessageContaining(state);

        assertThat(ask(postgres, BACKEND).equals(before)).isEqualTo(kept);
    }

    @Test
    void oldConnectionsAreReplacedWithoutFailingACallOrPilingUp() {
        Postgres postgres = open(server.url(), 2, Duration.ofMillis(100));

        for (int change = 0; change < 3; change++) {
            String before = ask(postgres, BACKEND);
            eventually(() -> assertThat(ask(postgres, BACKEND)).isNotEqualTo(before));
        }

        eventually(() -> assertThat(server.number(BACKENDS)).isLessThanOrEqualTo(2));
    }

    @Test
    void poolThatOnlyReadsLeavesAServerThatIsMadeReadOnly() {
        PostgresPair pair = PostgresPair.start(stack);
        Postgres postgres = open(pair.urlOfAll(pair.primary.url(), pair.standby.url()), 1, LONG);
        assertThat(ask(postgres, PORT)).isEqualTo(pair.primary.texts(PORT).get(0));

        pair.promoteStandby();
        pair.fencePrimary();

        eventually(() -> assertThat(List.of(ask(postgres, PORT))).isEqualTo(pair.standby.texts(PORT)));
    }

    @Test
    void lifetimeEndsTheStayOnAServerThatStillTakesWrites() {
        PostgresPair pair = PostgresPair.start(stack);
        MovingProxy proxy = new MovingProxy(stack, pair.primary);
        Postgres postgres = open(proxy.url(), 1, Duration.ofMillis(500));
        ask(postgres, PORT);

        pair.promoteStandby();
        proxy.moveTo(pair.standby);

        eventually(() -> assertThat(List.of(ask(postgres, PORT))).isEqualTo(pair.standby.texts(PORT)));
    }

    @Test
    void callerGivesUpOnAHandshakeThatGoesOn() {
        FaultProxy network = stack.proxyTo(server);
        network.stall();
        Postgres postgres = open(network.url(), 1, LONG);

        OutboxFailure failure = catchThrowableOfType(
                OutboxFailure.class, () -> call(postgres, 50, BACKEND).await());
        network.restore();

        assertThat(failure).hasMessage("no connection in 50 ms");
        assertThat(failure.mayHaveCommitted()).isFalse();
        eventually(() -> assertThat(server.number(BACKENDS)).isOne());
    }

    @Test
    void deadlineThatWasCutShortCostsNoConnection() {
        Postgres postgres = open(server.url(), 1, LONG);
        String before = ask(postgres, BACKEND);

        assertThatThrownBy(() -> call(postgres, 20, "SELECT pg_sleep(0.2)").await())
                .isInstanceOf(OutboxFailure.class);

        assertThat(ask(postgres, BACKEND)).isEqualTo(before);
    }

    @Test
    void callersShareWhatConnectionsTheServerAllows() {
        String role = "one_" + Long.toHexString(System.nanoTime());
        server.execute("CREATE ROLE " + role + " LOGIN PASSWORD 'pw' CONNECTION LIMIT 1");
        Postgres postgres = open(server.url().replaceFirst("//.*@", "//" + role + ":pw@"), 4, LONG);
        String only = ask(postgres, BACKEND);

        List<Future<String>> calls = Stream.generate(() -> call(postgres, 10_000, BACKEND + ", pg_sleep(0.05)"))
                .limit(8)
                .toList();

        assertThat(calls).extracting(call -> call.await()).containsOnly(only);
    }

    @Test
    void aKnownStatementTakesOneRoundTripOnAnyConnectionAndLeavesNothingPrepared() {
        server.execute(MIGRATIONS);
        FaultProxy network = stack.proxyTo(server);
        Postgres postgres = open(network.url(), 1, Duration.ofMillis(100));
        run(postgres, "schema-version");
        String first = ask(postgres, BACKEND);
        eventually(() -> assertThat(ask(postgres, BACKEND)).isNotEqualTo(first));
        IntSupplier roundTrips = network.countRoundTrips("migrations");

        assertThat(run(postgres, "schema-version")).isEqualTo("7");

        assertThat(roundTrips.getAsInt()).isOne();
        assertThat(ask(postgres, "SELECT count(*) FROM pg_prepared_statements")).isEqualTo("0");
    }

    @Test
    void aStatementWhoseColumnsAMigrationHasChangedFailsOnlyOnce() {
        String function = "CREATE FUNCTION forebay.claim_backlogs(jsonb, %s) LANGUAGE sql AS 'SELECT %s'";
        server.execute("CREATE SCHEMA forebay;" + function.formatted("OUT a int, OUT b int", "1, 1"));
        Postgres postgres = open(server.url(), 1, LONG);
        assertThat(run(postgres, "destinations/claim", "[]")).isEqualTo("1");
        server.execute("DROP FUNCTION forebay.claim_backlogs;"
                + function.formatted("OUT a int, OUT b int, OUT c int", "2, 2, 2"));
        assertThatThrownBy(() -> run(postgres, "destinations/claim", "[]")).isInstanceOf(OutboxFailure.class);

        assertThat(run(postgres, "destinations/claim", "[]")).isEqualTo("2");
    }

    private String run(Postgres postgres, String statement, Object... arguments) {
        Promise<String> answer = Promise.promise();
        loop.runOnContext(start -> postgres.run(statement, Tuple.from(arguments), postgres.timeout())
                .map(rows -> String.valueOf(rows.iterator().next().getValue(0)))
                .onComplete(answer));
        return answer.future().await();
    }

    private Postgres open(String url, int size, Duration lifetime) {
        try {
            Path file = Files.writeString(
                    folder.resolve("forebay.yaml"),
                    "queues: { q: {} }\npostgres: { url: '" + url + "', timeout: 10s }");
            return new Postgres(vertx, ConfigLoader.load(file, Map.of()).postgres(), "pool", size, lifetime);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String ask(Postgres postgres, String sql) {
        return call(postgres, postgres.timeout(), sql).await();
    }

    private Future<String> call(Postgres postgres, long timeout, String sql) {
        Promise<String> answer = Promise.promise();
        loop.runOnContext(start -> postgres.withConnection(
                        timeout, connection -> connection.query(sql).execute())
                .map(rows -> String.valueOf(rows.iterator().next().getValue(0)))
                .onComplete(answer));
        return answer.future();
    }
}
