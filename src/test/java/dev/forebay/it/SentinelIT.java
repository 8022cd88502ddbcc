package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Sentinel;
import dev.forebay.fixture.Traffic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A primary and its replica, watched by a Sentinel. */
@DefaultTimeouts
class SentinelIT extends IntegrationTest {
    private RedisStore primary;
    private RedisStore replica;
    private Sentinel sentinel;

    @BeforeEach
    void startServers() {
        primary = stack.startLocalRedis();
        replica = stack.startLocalRedis();
        replica.follow(primary);
        sentinel = Sentinel.watching(stack, primary);
    }

    @Test
    void plannedFailoverLosesNothingThatWaitedForTheReplica() {
        failOverUnderLoad(sentinel::failOver, () -> {});
    }

    @Test
    @Tag("slow")
    void deathOfThePrimaryLosesNothingThatWaitedForTheReplica() {
        failOverUnderLoad(primary::kill, primary::start);
    }

    @Test
    void knownPrimaryStaysInUseWithoutAnySentinel() {
        RunningGateway gateway = setup(Sentinel.MASTER).start();
        RunningGateway mistaken = setup("other").startUnconnected();
        assertThat(mistaken.add("jobs", job("work")).outcome()).isEqualTo("202 deferred redis_unavailable");
        assertThat(mistaken.log()).contains("knows no master named other");
        int logged = gateway.log().length();

        sentinel.kill();

        eventually(() -> assertThat(gateway.log().substring(logged)).contains("for intake cannot be looked up"));
        assertThat(gateway.add("events", job("work")).outcome()).isEqualTo("201 enqueued");
    }

    private void failOverUnderLoad(Runnable cause, Runnable repair) {
        RunningGateway gateway = setup(Sentinel.MASTER)
                .with("queues: { events: { wait: { replicas: 1 } } }")
                .start();
        Traffic traffic = stack.keepSending(4, () -> ledger.record(gateway.add("events", job("work"))));

        traffic.awaitMore(100);
        cause.run();
        sentinel.awaitPrimary(replica);
        eventually(() -> assertThat(gateway.admin().get("/metrics").body())
                .contains(replica.address())
                .doesNotContain(primary.address()));
        repair.run();
        // The Sentinel would do the same, some ten seconds later.
        primary.follow(replica);
        awaitDirectWrites(gateway, "events");

        assertThat(traffic.stop()).extracting(Reply::status).containsOnly(201, 202);
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(replica.streamed("events"));
    }

    /** The Sentinel in the URL is out of reach, so the gateway has to turn to the next. */
    private GatewaySetup setup(String master) {
        FaultProxy unreachable = stack.proxyTo(primary);
        unreachable.cut();
        return stack.gateway()
                .redis(unreachable.url())
                .with("redis: { mode: sentinel, seeds: ['%s'], sentinel: { master: %s, password: '%s' } }"
                        .formatted(sentinel.address(), master, Sentinel.PASSWORD));
    }
}
