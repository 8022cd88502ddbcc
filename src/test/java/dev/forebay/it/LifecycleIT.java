package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.jobWithId;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.within;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Migrating, starting and stopping. */
class LifecycleIT extends IntegrationTest {
    private static final String VERSIONS = "SELECT version FROM forebay.migrations ORDER BY version";

    @Test
    @DefaultTimeouts
    void sigtermTurnsUnreadyAtOnceServesThroughTheDelayAndLosesNothing() {
        GatewayProcess gateway = stack.gateway()
                .with("server: { shutdownDelay: 2s }")
                .with("queues: { jobs: { outbox: always } }")
                .spawn();
        Traffic direct = stack.keepSending(4, () -> ledger.record(gateway.add("events", job("work"))));
        Traffic deferred = stack.keepSending(4, () -> ledger.record(gateway.add("jobs", job("work"))));
        direct.awaitMore(200);

        long signalledAt = System.currentTimeMillis();
        gateway.terminate();

        within(
                ofMillis(700),
                () -> assertThat(gateway.admin().get("/readyz").status()).isEqualTo(503));
        awaitClock(signalledAt + 1500);
        assertThat(ledger.record(gateway.add("events", job("work"))).outcome()).isEqualTo("201 enqueued");
        assertThat(gateway.awaitExit()).isZero();
        for (Traffic traffic : List.of(direct, deferred)) {
            traffic.close();
            assertThat(traffic.replies()).allMatch(Reply::isAcknowledgement);
        }
        stack.gateway().start();
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(Stream.concat(redis.waiting("jobs").stream(), redis.streamed("events").stream())
                .toList());
    }

    @Test
    @DefaultTimeouts
    void stoppingAnswersTheRequestsUnderWay() {
        FaultProxy network = stack.proxyTo(redis);
        RunningGateway gateway = stack.gateway().redis(network.url()).start();
        Fault slowWrite = network.holdWriteOf("under-way");
        Traffic request = stack.send(1, 1, n -> gateway.add("jobs", jobWithId("under-way")));
        slowWrite.awaitWrite();

        gateway.close();

        assertThat(request.finish()).extracting(Reply::status).containsExactly(202);
        stack.gateway().start();
        postgres.awaitEmptyOutbox();
        assertThat(redis.waiting("jobs")).containsExactly("under-way");
    }

    @Test
    void replicasStartTogetherOnEmptyDatabase() {
        int replicas = 4;
        List<RunningGateway> gateways = new CopyOnWriteArrayList<>();
        Phaser together = new Phaser(replicas);

        List<Reply> replies = stack.send(replicas, replicas, n -> {
                    GatewaySetup setup = stack.gateway().with(Route.THROUGH_OUTBOX.config);
                    together.arriveAndAwaitAdvance();
                    RunningGateway gateway = setup.start();
                    gateways.add(gateway);
                    return ledger.record(gateway.add("events", job("work")));
                })
                .finish();

        assertThat(replies).extracting(Reply::status).hasSize(replicas).containsOnly(202);
        assertThat(gateways)
                .allSatisfy(gateway -> assertThat(gateway.log()).doesNotContain("already exists", "duplicate key"));
        assertThat(postgres.texts(VERSIONS)).isNotEmpty().doesNotHaveDuplicates();
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    @DefaultTimeouts
    void nothingAsksForATableBeforeItIsThere() {
        String lock = "(hashtext('\"forebay\".migrations'))";
        postgres.execute("SELECT pg_advisory_lock" + lock);
        RunningGateway gateway;
        try {
            gateway = stack.gateway().startUnconnected();
            assertThat(postgres.texts("SELECT query FROM pg_stat_activity WHERE application_name LIKE 'forebay-%'"))
                    .isNotEmpty()
                    .allMatch(query ->
                            query.startsWith("BEGIN") || query.contains("migrations") || !query.contains("forebay"));
        } finally {
            postgres.execute("SELECT pg_advisory_unlock" + lock);
        }

        gateway.awaitMetric(1, "forebay_postgres_up");
        assertThat(gateway.log()).doesNotContain("does not exist", "cannot read the outbox");
    }

    @Test
    void migrateCreatesTheSchemaAndMayBeRepeated() {
        assertThat(stack.gateway().run("migrate").code()).isZero();
        List<String> versions = postgres.texts(VERSIONS);

        assertThat(stack.gateway().run("migrate").code()).isZero();

        assertThat(postgres.texts(VERSIONS)).isNotEmpty().isEqualTo(versions);
        assertThat(postgres.outboxSize()).isZero();
    }

    @Test
    void migrateFailsPlainlyWithoutPostgres() {
        FaultProxy network = stack.proxyTo(postgres);
        network.cut();

        GatewaySetup.Exit exit = stack.gateway().postgres(network.url()).run("migrate");

        assertThat(exit.code()).isNotZero();
        assertThat(exit.output()).containsIgnoringCase("postgres").doesNotContain("\tat ");
    }

    @Test
    void outboxLivesInTheConfiguredSchemaAlone() {
        RunningGateway gateway =
                stack.gateway().with("postgres: { schema: spillway }").start();
        redis.kill();

        String id = gateway.add("jobs", job("work")).id();

        assertThat(postgres.texts("SELECT job_id FROM spillway.outbox")).containsExactly(id);
        assertThat(postgres.texts("SELECT DISTINCT schemaname::text FROM pg_stat_user_tables"))
                .containsExactly("spillway");
        redis.start();
        eventually(() -> assertThat(redis.waiting("jobs")).containsExactly(id));
    }
}
