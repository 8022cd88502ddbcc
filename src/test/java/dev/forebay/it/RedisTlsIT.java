package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Certificates;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RedisCluster;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Sentinel;
import java.net.URI;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A Redis behind TLS that asks for a client certificate, both from a private authority. */
class RedisTlsIT extends IntegrationTest {
    private static final String WRONG_NAME = "No subject alternative DNS name matching cache.test";

    private Certificates certificates;
    private RedisStore server;

    @BeforeEach
    void startServer() {
        certificates = Certificates.create(stack);
        server = stack.startLocalRedis();
    }

    @Test
    void jobsGoDirectlyAndByReplay() {
        RunningGateway gateway = setup("localhost")
                .with(trust())
                .with("queues: { jobs: { outbox: always } }")
                .start();

        awaitDirectWrites(gateway, "events");
        String replayed = gateway.add("jobs", job("work")).id();

        eventually(() -> assertThat(server.waiting("jobs")).containsExactly(replayed));
    }

    @Test
    void certificateForAnotherHostIsRefused() {
        assertRefused(setup("127.0.0.1").with(trust()), "No subject alternative names matching IP address");
    }

    @Test
    void certificateFromAnUnknownAuthorityIsRefused() {
        assertRefused(setup("localhost"), "unable to find valid certification path");
    }

    @Test
    void parametersOfTheUrlLogInAndTurnTlsOnButNeverVerificationOff() {
        URI plain = URI.create(server.openTls(certificates, "localhost"));
        String url = "redis://localhost:%d?family=0&ssl=true&ssl_cert_reqs=none&password=%s"
                .formatted(plain.getPort(), plain.getUserInfo().substring(1));
        GatewaySetup setup = stack.gateway().redis(url).with(identity());

        assertRefused(setup, "unable to find valid certification path");
        awaitDirectWrites(setup.with(trust()).start(), "events");
    }

    @Test
    @DefaultTimeouts
    void serverNameIsSentInTheHandshakeAndCheckedInsteadOfTheAddress() {
        FaultProxy network = stack.proxyTo(server.openTls(certificates));
        Fault greeting = network.holdWriteOf("localhost");
        RunningGateway gateway = stack.gateway()
                .with("queues: { events: { redis: { url: '%s', tls: %s } } }"
                        .formatted(network.url(), named("localhost")))
                .startUnconnected();

        greeting.awaitWrite();
        awaitDirectWrites(gateway, "events");
    }

    @Test
    void wrongServerNameIsRefusedThoughTheCertificateCoversTheHost() {
        assertRefused(setup("localhost").with("redis: { tls: " + named("cache.test") + " }"), WRONG_NAME);
    }

    @Test
    @DefaultTimeouts
    void clusterThatAnnouncesAddressesNeedsTheRightServerName() {
        RedisCluster cluster = new RedisCluster(stack, certificates);
        GatewaySetup setup = stack.gateway().redis(cluster.tlsUrl("localhost")).with("""
                redis: { mode: cluster }
                queues:
                  jobs: { prefix: "{b}" }
                  events: { name: "{b}" }
                  second: { type: stream, name: "{c}" }
                  third: { type: stream, name: "{a}" }
                """);
        assertOnlyTheRightNameWorks(setup, "events", "second", "third");

        for (int i = 0; i < RedisCluster.TAGS.size(); i++) {
            assertThat(cluster.node(i).streamed(RedisCluster.TAGS.get(i))).isNotEmpty();
        }
    }

    @Test
    @DefaultTimeouts
    void sentinelThatAnnouncesAnAddressNeedsTheRightServerName() {
        String url = Sentinel.watchingOverTls(stack, server, certificates).url();
        GatewaySetup setup = stack.gateway()
                .redis(url.replace("127.0.0.1", "localhost"))
                .with("redis: { mode: sentinel, sentinel: { master: %s, password: '%s' } }"
                        .formatted(Sentinel.MASTER, Sentinel.PASSWORD));
        assertOnlyTheRightNameWorks(setup, "events");

        assertThat(server.streamed("events")).isNotEmpty();
    }

    private void assertOnlyTheRightNameWorks(GatewaySetup setup, String... queues) {
        assertRefused(setup.with(trust()).with(identity()), "matching IP address 127.0.0.1");
        assertRefused(setup.with("redis: { tls: " + named("cache.test") + " }"), WRONG_NAME);

        RunningGateway gateway =
                setup.with("redis: { tls: " + named("localhost") + " }").start();
        for (String queue : queues) {
            awaitDirectWrites(gateway, queue);
        }
    }

    private String named(String serverName) {
        return "{ ca: '%s', cert: '%s', key: '%s', serverName: %s }"
                .formatted(certificates.ca(), certificates.clientCert(), certificates.clientKey(), serverName);
    }

    private void assertRefused(GatewaySetup setup, String reason) {
        RunningGateway gateway = setup.startUnconnected();

        eventually(() -> assertThat(gateway.log()).contains(reason));
        assertThat(gateway.add("events", job("work")).outcome()).isEqualTo("202 deferred redis_unavailable");
        gateway.close();
    }

    private GatewaySetup setup(String host) {
        return stack.gateway().redis(server.openTls(certificates, host)).with(identity());
    }

    private String identity() {
        return "redis: { tls: { cert: '%s', key: '%s' } }"
                .formatted(certificates.clientCert(), certificates.clientKey());
    }

    private String trust() {
        return "redis: { tls: { ca: '" + certificates.ca() + "' } }";
    }
}
