package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.MovingProxy;
import dev.forebay.fixture.PostgresPair;
import dev.forebay.fixture.PostgresStore;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import org.junit.jupiter.api.Test;

/** A real standby is promoted under a running gateway. */
@DefaultTimeouts
class PostgresFailoverIT extends OperatorTest {
    @Test
    void synchronousFailoverUnderTrafficLosesAndDoublesNothing() {
        PostgresPair pair = PostgresPair.start(stack);
        pair.replicateSynchronously();
        RunningGateway gateway =
                start(pair.urlOfAll(pair.standby.url(), pair.primary.url()) + "?target_session_attrs=read-write");
        Traffic traffic = stack.keepSending(4, () -> ledger.record(gateway.add("events", job("work"))));
        traffic.awaitMore(200);

        pair.primary.kill();
        pair.promoteStandby();

        eventually(() -> assertThat(traffic.latestStatuses(50)).containsOnly(202));
        assertThat(traffic.stop()).extracting(Reply::status).isSubsetOf(202, 503);
        assertCarriesJobs(gateway, pair.standby);
    }

    @Test
    void asynchronousFailoverHarmsOnlyWhatTheStandbyHadMissed() {
        PostgresPair pair = PostgresPair.start(stack);
        FaultProxy toRedis = stack.proxyTo(redis);
        RunningGateway gateway = stack.gateway()
                .redis(toRedis.url())
                .postgres(pair.urlOfAll(pair.primary.url(), pair.standby.url()))
                .with(Route.THROUGH_OUTBOX.config)
                .start();
        cutOff(gateway, toRedis);
        String doubled = gateway.add("events", job("replayed-unseen")).id();
        pair.stopReplication();
        toRedis.restore();
        pair.primary.awaitEmptyOutbox();
        String once = gateway.add("events", job("stored-and-replayed-unseen")).id();
        pair.primary.awaitEmptyOutbox();
        cutOff(gateway, toRedis);
        assertThat(gateway.add("events", job("stored-unseen")).status()).isEqualTo(202);

        pair.primary.kill();
        pair.promoteStandby();
        toRedis.restore();

        pair.standby.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).containsExactly(doubled, once, doubled);
        eventually(() -> assertThat(
                        ledger.record(gateway.add("events", job("work"))).status())
                .isEqualTo(202));
        eventually(() -> assertThat(redis.streamed("events")).containsOnlyOnceElementsOf(ledger.acknowledged()));
    }

    @Test
    void proxyThatMovesIsFollowedThoughTheOldServerKeepsItsConnections() {
        PostgresPair pair = PostgresPair.start(stack);
        MovingProxy proxy = new MovingProxy(stack, pair.primary);
        RunningGateway gateway = start(proxy.url());
        assertCarriesJobs(gateway, pair.primary);

        pair.fencePrimary();
        pair.awaitReplication();
        pair.promoteStandby();
        proxy.moveTo(pair.standby);

        assertCarriesJobs(gateway, pair.standby);
    }

    @Test
    void proxyThatMovesLateIsFollowedFromADemotedServer() {
        PostgresPair pair = PostgresPair.start(stack);
        MovingProxy proxy = new MovingProxy(stack, pair.primary);
        RunningGateway gateway = start(proxy.url());
        pair.awaitReplication();

        pair.demotePrimary();
        pair.promoteStandby();
        eventually(() -> assertThat(ask(gateway, "GET /status").body()).contains("read-only"));
        proxy.moveTo(pair.standby);

        assertCarriesJobs(gateway, pair.standby);
    }

    @Test
    void primaryIsFoundBehindDeadAndSilentHosts() {
        PostgresPair pair = PostgresPair.start(stack);
        FaultProxy toPrimary = stack.proxyTo(pair.primary);
        FaultProxy silent = stack.proxyTo(pair.primary);
        silent.stall();
        FaultProxy dead = stack.proxyTo(pair.primary);
        dead.close();
        RunningGateway gateway = start(pair.urlOfAll(silent.url(), dead.url(), toPrimary.url(), pair.standby.url()));
        assertCarriesJobs(gateway, pair.primary);

        toPrimary.stall();
        gateway.awaitMetric(0, "forebay_postgres_up");
        pair.awaitReplication();
        pair.promoteStandby();

        assertCarriesJobs(gateway, pair.standby);
    }

    private RunningGateway start(String url) {
        return withAdminToken().postgres(url).with(Route.THROUGH_OUTBOX.config).start();
    }

    private void assertCarriesJobs(RunningGateway gateway, PostgresStore outbox) {
        eventually(() -> {
            for (int i = 0; i < 5; i++) {
                assertThat(ledger.record(gateway.add("events", job("work"))).status())
                        .isEqualTo(202);
            }
        });
        outbox.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }
}
