package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Certificates;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.PgBouncer;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.TlsPostgres;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PostgresDeploymentIT extends IntegrationTest {
    private static final String THROUGH_OUTBOX = Route.THROUGH_OUTBOX.config;

    @Test
    void tlsChecksWhatItsModePromises() {
        Certificates files = Certificates.create(stack);
        TlsPostgres server = new TlsPostgres(stack, files);
        String ca = "sslrootcert=" + files.ca();
        String otherCa = "sslrootcert=" + Certificates.create(stack).ca();

        assertCarriesAJob(stack.gateway().postgres(server.url("localhost", "postgres?sslmode=verify-full&" + ca)));
        assertCarriesAJob(stack.gateway().postgres(server.url("127.0.0.1", "postgres?sslmode=verify-ca&" + ca)));
        assertCarriesAJob(
                stack.gateway().postgres(server.url("127.0.0.1", "postgres?sslmode=require&channel_binding=require")));
        assertCarriesAJob(stack.gateway().postgres(server.url("127.0.0.1", "postgres")));
        assertCarriesAJob(stack.gateway()
                .postgres(server.url("localhost", "template1"))
                .with("postgres: { tls: { ca: '%s', cert: '%s', key: '%s' } }"
                        .formatted(files.ca(), files.clientCert(), files.clientKey())));

        assertRefused(server.url("127.0.0.1", "postgres?" + ca), "names this host");
        assertRefused(server.url("localhost", "postgres?sslmode=require&" + otherCa), "trusted authority");
        assertRefused(server.url("localhost", "postgres?sslmode=verify-full"), "trusted authority");
        assertRefused(server.url("localhost", "template1?" + ca), "client certificate");
        assertRefused(server.url("localhost", "postgres?sslmode=disable"), "pg_hba.conf");
    }

    @Test
    void requiredTlsNeverFallsBackToPlainText() {
        assertRefused(postgres.url() + "?sslmode=require", "SSL");
    }

    @Test
    void providersWaysOfAskingForTlsEncryptAndCheckWhatTheySay() {
        Certificates files = Certificates.create(stack);
        TlsPostgres server = new TlsPostgres(stack, files);
        String direct = "postgres?sslnegotiation=direct&sslrootcert=" + files.ca();

        assertCarriesAJob(stack.gateway().postgres(server.url("127.0.0.1", "postgres?sslmode=no-verify&workaround=x")));
        assertCarriesAJob(stack.gateway().postgres(server.url("localhost", direct)));

        assertRefused(server.url("127.0.0.1", direct), "names this host");
        assertRefused(server.url("localhost", "postgres?sslmode=require&sslaccept=strict"), "trusted authority");
        for (String parameter : List.of("sslmode=no-verify", "sslnegotiation=direct", "ssl=require")) {
            assertRefused(postgres.url() + "?" + parameter, "SSL");
        }
    }

    @Test
    @DefaultTimeouts
    void farAwayServerIsReachedThoughItsHandshakeOutlastsTheTimeout() {
        FaultProxy far =
                new TlsPostgres(stack, Certificates.create(stack)).proxy().delay(Duration.ofMillis(150));

        RunningGateway gateway = stack.gateway()
                .postgres(far.url() + "?sslmode=require")
                .with("postgres: { timeout: 700ms }")
                .with(THROUGH_OUTBOX)
                .start();

        eventually(() -> assertThat(
                        ledger.record(gateway.add("events", job("work"))).status())
                .isEqualTo(202));
        eventually(() -> ledger.assertEachArrivedOnce(redis.streamed("events")));
    }

    @Test
    @DefaultTimeouts
    void slowFirstConnectionIsNotLoggedAsAnOutage() {
        FaultProxy network = stack.proxyTo(postgres);
        network.stall();
        RunningGateway gateway = stack.gateway()
                .postgres(network.url())
                .with("postgres: { timeout: 500ms }")
                .startUnconnected();

        network.restore();

        gateway.awaitMetric(1, "forebay_postgres_up");
        assertThat(gateway.log()).doesNotContain("is unavailable, so what Redis");
    }

    @Test
    void gatewaysThatMigrateAtOnceLogNoOutage() {
        List<CompletableFuture<RunningGateway>> starting = Stream.generate(stack::gateway)
                .limit(4)
                .map(setup -> CompletableFuture.supplyAsync(setup::start, task -> new Thread(task).start()))
                .toList();

        assertThat(starting.stream().map(CompletableFuture::join).toList())
                .allSatisfy(gateway -> assertThat(gateway.log()).doesNotContain("is unavailable, so what Redis"));
    }

    @Test
    void twoGatewaysMigrateSpillAndReplayThroughPgBouncer() {
        String url = PgBouncer.start(stack) + "?pgbouncer=true";
        List<RunningGateway> gateways = Stream.of(1, 2)
                .parallel()
                .map(n -> stack.gateway().postgres(url).with(THROUGH_OUTBOX).start())
                .toList();

        List<Reply> replies = stack.send(
                        8, 400, n -> ledger.record(gateways.get(n % 2).add("events", times(5, job("work")))))
                .finish();

        assertThat(replies).extracting(Reply::status).containsOnly(202);
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    @DefaultTimeouts
    void roleThatOwnsNothingWorksOnceMigratedWithAnAwkwardPassword() {
        assertThat(stack.gateway().run("migrate").code()).isZero();
        String role = "app_" + Long.toHexString(System.nanoTime());
        postgres.execute("CREATE ROLE " + role + " LOGIN PASSWORD 'p@ss:w/rd+%#ä'; GRANT USAGE ON SCHEMA forebay TO "
                + role + "; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA forebay TO " + role);
        String url = postgres.url().replaceFirst("//.*@", "//" + role + ":p@ss:w/rd+%#ä@");

        assertCarriesAJob(stack.gateway().postgres(url + "?connect_timeout=10&options=-c%20synchronous_commit%3Doff"));
    }

    private void assertCarriesAJob(GatewaySetup setup) {
        try (RunningGateway gateway = setup.with(THROUGH_OUTBOX).start()) {
            String id = gateway.add("events", job("work")).id();
            eventually(() -> assertThat(redis.streamed("events")).contains(id));
        }
    }

    private void assertRefused(String url, String cause) {
        try (RunningGateway gateway = stack.gateway().postgres(url).startUnconnected()) {
            eventually(() -> assertThat(gateway.log()).contains(cause));
            assertThat(gateway.metric("forebay_postgres_up")).isZero();
            assertThat(gateway.log())
                    .doesNotContain(URI.create(url).getUserInfo().split(":", 2)[1]);
        }
    }
}
