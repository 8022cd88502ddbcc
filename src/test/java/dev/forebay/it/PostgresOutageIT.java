package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.jobWithId;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Postgres fails, alone or together with Redis. */
class PostgresOutageIT extends IntegrationTest {
    @Test
    @DefaultTimeouts
    void bothStoresFrozenGetsRefusalBeforeSendersGiveUp() {
        RunningGateway gateway = stack.gateway().start();
        awaitDirectWrites(gateway, "events");
        redis.freeze();
        postgres.freeze();

        List<Reply> replies = stack.send(
                        16,
                        48,
                        n -> n % 2 == 0 ? gateway.add("events", job("work")) : GitHub.push(gateway, "github", "{}"))
                .finish();

        assertThat(replies).hasSize(48).allSatisfy(reply -> {
            assertThat(reply.outcome()).isEqualTo("503 unavailable");
            assertThat(reply.header("Retry-After")).matches("[1-9][0-9]*");
            assertThat(reply.took()).isLessThan(ofMillis(2500));
        });
        eventually(() -> assertThat(gateway.admin().get("/readyz").status()).isEqualTo(503));
        assertThat(gateway.admin().get("/livez").status()).isEqualTo(200);

        redis.thaw();
        postgres.thaw();
        awaitDirectWrites(gateway, "events");
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    void gatewayStartedWithoutPostgresServesAndMigratesLater() {
        postgres.kill();
        RunningGateway gateway = stack.gateway().startUnconnected();
        awaitDirectWrites(gateway, "jobs");
        assertThat(gateway.admin().get("/readyz").status()).isEqualTo(200);

        postgres.start();
        gateway.awaitMetric(1, "forebay_postgres_up");
        redis.kill();

        String deferred = gateway.add("jobs", job("work")).id();
        assertThat(postgres.outbox("pending")).containsExactly(deferred);
    }

    @Test
    void deferredJobsSurviveCrashOfPostgres() {
        RunningGateway gateway = stack.gateway().start();
        redis.kill();
        Traffic traffic = stack.keepSending(4, () -> ledger.record(gateway.add("events", job("work"))));

        traffic.awaitMore(300);
        postgres.kill();
        traffic.awaitMore(50);
        assertThat(traffic.stop()).extracting(Reply::status).containsOnly(202, 503);
        postgres.start();
        redis.start();

        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    void acceptingBeatsOrderOncePostgresIsKnownToBeDown() {
        FaultProxy toRedis = stack.proxyTo(redis);
        FaultProxy toPostgres = stack.proxyTo(postgres);
        RunningGateway gateway =
                stack.gateway().redis(toRedis.url()).postgres(toPostgres.url()).start();
        cutOff(gateway, toRedis);
        String stranded = gateway.add("jobs", job("work")).id();
        toPostgres.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");
        toRedis.restore();
        gateway.awaitMetric(1, "forebay_redis_up");

        Reply overtaking = gateway.add("jobs", job("work"));
        toPostgres.restore();

        assertThat(overtaking.outcome()).isEqualTo("201 enqueued");
        postgres.awaitEmptyOutbox();
        assertThat(redis.waiting("jobs")).containsExactly(overtaking.id(), stranded);
    }

    @Test
    @DefaultTimeouts
    void unconfirmedInsertIsRefusedAndNotAlsoSentToRedis() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway gateway = stack.gateway()
                .postgres(network.url())
                .with(Route.THROUGH_OUTBOX.config)
                .start();
        Fault lateInsert = network.holdWriteOf("unconfirmed");

        Reply reply = gateway.add("events", jobWithId("unconfirmed"));

        assertThat(reply.outcome()).isEqualTo("503 unavailable");
        assertThat(gateway.metric("forebay_outbox_write_failures_total")).isEqualTo(1);
        assertThat(redis.streamed("events")).isEmpty();
        lateInsert.deliver();
        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).hasSizeLessThan(2);
    }

    @Test
    @DefaultTimeouts
    void losingPostgresInTheMiddleOfReplayDoublesNothing() {
        FaultProxy toRedis = stack.proxyTo(redis);
        FaultProxy toPostgres = stack.proxyTo(postgres);
        RunningGateway gateway = stack.gateway()
                .redis(toRedis.url())
                .postgres(toPostgres.url())
                .with(Route.THROUGH_OUTBOX.config)
                .start();
        ledger.record(gateway.add("events", job("loads-the-script")));
        postgres.awaitEmptyOutbox();
        Fault replay = toRedis.holdWriteOf("replayed");
        ledger.record(gateway.add("events", times(100, job("replayed"))));

        replay.awaitWrite();
        toPostgres.cut();
        replay.deliver();
        gateway.awaitMetric(0, "forebay_postgres_up");
        assertThat(postgres.outboxSize()).isEqualTo(100);
        toPostgres.restore();

        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }
}
