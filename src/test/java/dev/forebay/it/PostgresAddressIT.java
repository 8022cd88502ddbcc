package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.NameServer;
import dev.forebay.fixture.PostgresPair;
import dev.forebay.fixture.RunningGateway;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Postgres is far away, or moves behind its name. */
@DefaultTimeouts
class PostgresAddressIT extends IntegrationTest {
    @Test
    void nameThatMovesIsFollowed() {
        PostgresPair pair = PostgresPair.startOnOnePort(stack);
        NameServer names = stack.nameServer();
        RunningGateway gateway = stack.gateway()
                .resolvingWith(names)
                .postgres(pair.primary.url().replace("127.0.0.1", "outbox.test"))
                .with(Route.THROUGH_OUTBOX.config)
                .start();
        pair.fencePrimary();
        gateway.awaitMetric(0, "forebay_postgres_up");

        pair.awaitReplication();
        pair.promoteStandby();
        names.pointAt(pair.standby);

        eventually(() -> assertThat(
                        ledger.record(gateway.add("events", job("work"))).status())
                .isEqualTo(202));
        pair.standby.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    void migrateWaitsForASlowHandshake() {
        FaultProxy far = stack.proxyTo(postgres).delay(Duration.ofMillis(200));

        assertThat(stack.gateway()
                        .postgres(far.url())
                        .with("postgres: { timeout: 900ms }")
                        .run("migrate")
                        .output())
                .contains("is at version");
    }

    @Test
    void eachEventLoopIsConnectedBeforeItsFirstSpill() {
        stack.gateway().start();

        eventually(() -> assertThat(postgres.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'forebay-intake'"))
                .isEqualTo(2));
    }
}
