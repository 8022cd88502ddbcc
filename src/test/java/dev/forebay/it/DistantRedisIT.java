package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Certificates;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Sentinel;
import dev.forebay.fixture.Store;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Redis so far away that connecting to it takes longer than a write may. */
@DefaultTimeouts
class DistantRedisIT extends IntegrationTest {
    private Certificates certificates;
    private RedisStore server;
    private Duration roundTrip = Duration.ofMillis(130);

    @BeforeEach
    void startServer() {
        certificates = Certificates.create(stack);
        server = stack.startLocalRedis();
    }

    /** The second round trip is longer than the hold that ends the backlog of a near Redis. */
    @ParameterizedTest
    @CsvSource({"130, 500ms", "270, 1s"})
    void jobsGoDirectlyAgainUnderTraffic(int roundTripMillis, String timeout) {
        roundTrip = Duration.ofMillis(roundTripMillis);
        RunningGateway gateway = afterAnOutage("redis: { timeout: " + timeout + " }");
        // Senders that go as fast as the machine can outrun the link, and then no backlog could clear.
        Traffic traffic = stack.keepTrickling(2, () -> ledger.record(gateway.add("events", job("work"))));

        awaitDirectWrites(gateway, "events");

        traffic.stop();
        assertEachArrivedOnce();
    }

    @Test
    void jobsThatWaitForAReplicaGoDirectlyAgain() {
        stack.startLocalRedis().follow(server);
        RunningGateway gateway =
                afterAnOutage("{ server: { eventLoops: 1 }, queues: { events: { wait: { replicas: 1 } } } }");

        awaitDirectWrites(gateway, "events");

        assertEachArrivedOnce();
    }

    @Test
    void sentinelThatWasOutOfReachAtTheStartNamesThePrimary() {
        FaultProxy network = farFrom(Sentinel.watchingOverTls(stack, server, certificates));
        network.cut();
        RunningGateway gateway = through(network)
                .with("redis: { mode: sentinel, timeout: 250ms, tls: { serverName: localhost } }")
                .with("redis: { sentinel: { master: %s, password: '%s' } }"
                        .formatted(Sentinel.MASTER, Sentinel.PASSWORD))
                .startUnconnected();
        eventually(() -> assertThat(gateway.log()).contains("for intake cannot be looked up"));

        network.restore();

        awaitDirectWrites(gateway, "events");
    }

    private RunningGateway afterAnOutage(String settings) {
        FaultProxy network = farFrom(server.openTls(certificates));
        RunningGateway gateway = through(network).with(settings).start();
        cutOff(gateway, network);
        assertThat(ledger.record(gateway.add("events", job("work"))).status()).isEqualTo(202);
        network.restore();
        return gateway;
    }

    private void assertEachArrivedOnce() {
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(server.streamed("events"));
    }

    private FaultProxy farFrom(Store store) {
        return stack.proxyTo(store).delay(roundTrip);
    }

    private GatewaySetup through(FaultProxy network) {
        return stack.gateway()
                .redis(network.url().replace("127.0.0.1", "localhost"))
                .with("redis: { tls: { ca: '%s', cert: '%s', key: '%s' } }"
                        .formatted(certificates.ca(), certificates.clientCert(), certificates.clientKey()));
    }
}
