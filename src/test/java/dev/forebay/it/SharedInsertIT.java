package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.jobOfSize;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Queues that spill together. Redis is cut off, and the topic {@code all} gives each queue a job. */
class SharedInsertIT extends IntegrationTest {
    private static final int QUEUES = 50;

    private FaultProxy toRedis;
    private FaultProxy toPostgres;

    @Test
    void oneRoundTripStoresTheJobsOfEveryQueueAndAnotherBeginsTheirBacklogs() {
        RunningGateway gateway = start("{}");
        gateway.add("q-first", job("work"));
        IntSupplier inserts = toPostgres.countRoundTrips("forebay\".store_");

        Reply reply = publish(gateway);

        assertThat(reply.status()).isEqualTo(202);
        assertThat(inserts.getAsInt()).isOne();
        assertThat(postgres.number("SELECT count(DISTINCT xmin::text) FROM forebay.backlogs WHERE queue ~ '^q-[0-9]'"))
                .isOne();
        toRedis.restore();
        postgres.awaitEmptyOutbox();
        for (int n = 0; n < QUEUES; n++) {
            assertThat(redis.waiting("q-" + n)).containsExactly(reply.ids().get(n));
        }
    }

    @Test
    void aFullBacklogRefusesOnlyItsOwnJobs() {
        RunningGateway gateway = start("queues: { q-7: { maxBacklog: 1 } }");
        publish(gateway);

        assertThat(publish(gateway).body()).contains("queue_full");

        assertOnlyQueueSevenLacksItsSecondRow();
    }

    @Test
    void aBadRowFailsOnlyItsOwnQueueAndTheOutboxStaysUp() {
        RunningGateway gateway = start("{}");
        publish(gateway);
        postgres.execute("ALTER TABLE forebay.outbox ADD CONSTRAINT bad CHECK (queue <> 'q-7') NOT VALID");

        assertThat(publish(gateway).status()).isEqualTo(503);

        assertOnlyQueueSevenLacksItsSecondRow();
        assertThat(gateway.log())
                .contains("has not taken jobs of queue q-7")
                .doesNotContain("so what Redis cannot take");
    }

    @Test
    void aLockedQueueWaitsAloneAndIsStoredOnceItIsFree() {
        RunningGateway gateway = start("postgres: { timeout: 10s }");
        publish(gateway);
        postgres.execute("""
                CREATE FUNCTION public.take_lock() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NEW; END';
                CREATE TRIGGER locked BEFORE INSERT ON forebay.outbox
                    FOR EACH ROW WHEN (NEW.queue = 'q-7') EXECUTE FUNCTION public.take_lock();
                SELECT pg_advisory_lock(7);
                """);

        Traffic waiting = stack.send(1, 1, n -> publish(gateway));
        eventually(this::assertOnlyQueueSevenLacksItsSecondRow);
        assertThat(gateway.add("q-8", job("work")).status()).isEqualTo(202);
        postgres.execute("SELECT pg_advisory_unlock(7)");

        assertThat(waiting.finish()).extracting(Reply::status).containsExactly(202);
        assertThat(postgres.outboxSize()).isEqualTo(2 * QUEUES + 1);
    }

    @Test
    void aJobIsStoredWhileAnEarlierInsertOfItsQueueIsInFlight() {
        RunningGateway gateway = start("postgres: { timeout: 10s }");
        Runnable commit = postgres.holdInserts("NEW.name = 'slow'");
        Traffic slow = stack.send(1, 1, n -> gateway.add("jobs", job("slow")));
        postgres.awaitHeldInsert();

        String quick = gateway.add("jobs", job("quick")).id();

        assertThat(postgres.outbox("pending")).containsExactly(quick);
        commit.run();
        assertThat(slow.finish()).extracting(Reply::status).containsExactly(202);
    }

    @Test
    void eachArrayKeepsItsOrderAcrossInsertsThatOverlap() {
        RunningGateway gateway = start("postgres: { timeout: 10s }");
        toPostgres.delay(Duration.ofMillis(5));
        String mixed = array(job("work"), jobOfSize(300_000), job("work"), job("work"));
        List<String> arrays = List.of(times(700, job("work")), mixed, times(3, job("work")));

        List<Reply> replies =
                stack.send(6, 18, n -> gateway.add("events", arrays.get(n % 3))).finish();
        toPostgres.delay(Duration.ZERO);
        toRedis.restore();
        postgres.awaitEmptyOutbox();

        List<String> arrived = redis.streamed("events");
        assertThat(arrived).hasSize(6 * 707);
        for (Reply reply : replies) {
            List<String> sent = reply.ids();
            assertThat(arrived.stream().filter(sent::contains)).containsExactlyElementsOf(sent);
        }
    }

    private void assertOnlyQueueSevenLacksItsSecondRow() {
        assertThat(postgres.outboxSize()).isEqualTo(2 * QUEUES - 1);
        assertThat(postgres.texts("SELECT queue FROM forebay.outbox GROUP BY queue HAVING count(*) <> 2"))
                .containsExactly("q-7");
    }

    private RunningGateway start(String settings) {
        toRedis = stack.proxyTo(redis);
        toPostgres = stack.proxyTo(postgres);
        String routes = IntStream.range(0, QUEUES)
                .mapToObj(n -> "{ queue: q-" + n + " }")
                .collect(joining(", "));
        RunningGateway gateway = stack.gateway()
                .redis(toRedis.url())
                .postgres(toPostgres.url() + "?sslmode=disable")
                .with("{ server: { eventLoops: 1 }, queues: { 'q-*': {} }, clients: { tests: { publish: [all] } } }")
                .with("topics: { all: { routes: [" + routes + "] } }")
                .with(settings)
                .start();
        cutOff(gateway, toRedis);
        return gateway;
    }

    private static Reply publish(RunningGateway gateway) {
        return gateway.http()
                .post("/v1/topics/all/events", "{\"data\":{}}", "Authorization", "Bearer " + RunningGateway.TOKEN);
    }
}
