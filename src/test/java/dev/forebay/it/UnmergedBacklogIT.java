package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One gateway knows the Redis, and another has it under an address that has not answered yet. */
class UnmergedBacklogIT extends OperatorTest {
    private RunningGateway known;
    private RunningGateway blind;
    private FaultProxy secondAddress;

    @BeforeEach
    void startBoth() {
        known = withAdminToken()
                .with(Route.THROUGH_OUTBOX.config)
                .with("clients: { tests: { manage: ['*'] } }")
                .sweepingOften()
                .start();
        ledger.record(known.add("events", job("work")));
        postgres.awaitEmptyOutbox();
        secondAddress = stack.proxyTo(redis);
        secondAddress.cut();
        blind = withAdminToken().redis(secondAddress.url()).sweepingOften().startUnconnected();
        blind.awaitMetric(1, "forebay_postgres_up");
    }

    @Test
    void rowsJoinTheBacklogOnceTheAddressAnswers() {
        answer(known, "POST /queues/events/pause");
        ledger.record(known.add("events", job("work")));
        ledger.record(blind.add("events", times(3, job("work"))));
        ledger.record(known.add("events", job("work")));
        known.awaitMetric(3, "forebay_outbox_foreign");

        secondAddress.restore();
        eventually(() -> assertThat(answer(known, "GET /outbox?queue=events").get("rows"))
                .hasSize(5));
        assertThat(redis.streamed("events")).hasSize(1);
        answer(known, "POST /queues/events/resume");

        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).isEqualTo(ledger.acknowledged());
    }

    @Test
    void pauseHoldsOnceTheAddressAnswers() {
        answer(blind, "POST /queues/events/pause");

        secondAddress.restore();

        eventually(() -> assertThat(postgres.texts("SELECT queue FROM forebay.drains WHERE paused_after IS NOT NULL"))
                .containsExactly("events"));
        answer(known, "POST /queues/events/resume");
        blind.awaitMetric(0, "forebay_outbox_paused");
    }

    @Test
    void newJobsStayBehindTheRowsThatHaveYetToJoin() {
        for (int i = 0; i < 15; i++) {
            ledger.record(blind.add("events", times(1000, job("work"))));
        }
        Traffic sender = stack.keepSending(1, () -> blind.add("events", job("work")));

        secondAddress.restore();

        eventually(() -> assertThat(redis.number("XLEN", "events")).isGreaterThan(15_000));
        sender.stop().forEach(ledger::record);
        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).isEqualTo(ledger.acknowledged());
    }

    @Test
    void sweepSparesTheWindowOfARepeatThatHasYetToJoin() {
        String marks = "forebay:events:marks";
        ledger.record(known.addWithKey("events", job("work"), "key"));
        postgres.awaitEmptyOutbox();
        blind.addWithKey("events", job("repeat"), "key").id();
        postgres.execute("UPDATE forebay.outbox SET arrived_at = arrived_at - interval '48 hours',"
                + " release_at = arrived_at - interval '48 hours', dedup_until = dedup_until - interval '48 hours'");
        redis.call(
                "ZINCRBY",
                marks,
                -48 * 3_600_000,
                redis.texts("ZRANGE", marks, 0, 0).get(0));
        redis.call("ZADD", marks, 1, "unneeded");
        eventually(() -> assertThat(redis.texts("ZRANGE", marks, 0, -1)).doesNotContain("unneeded"));

        secondAddress.restore();

        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    void deadLetterThatBothHaveParkedKeepsNoRowFromJoining() {
        ledger.record(blind.add("events", job("work")));
        postgres.execute("""
                INSERT INTO forebay.outbox (queue, state, reason, job_id, name, data, opts, priority, release_at,
                                            arrived_at, event_at, dedup_key, dedup_until)
                SELECT queue, 'parked', 'dead_letter', 'letter', 'work', '{}', '{}', 0, now(), now(), now(), 'mark', now()
                FROM unnest(ARRAY['events', 'events:2']) queue""");

        secondAddress.restore();

        eventually(() -> assertThat(redis.streamed("events")).isEqualTo(ledger.acknowledged()));
    }

    @Test
    void jobThatHasYetToJoinIsNotSaidToBeMissing() {
        String id = blind.add("events", job("work", "{\"delay\":600000}")).id();

        assertThat(known.ask("GET /events/jobs/" + id, "").status()).isEqualTo(503);
        assertThat(known.ask("DELETE /events/jobs/" + id, "").status()).isEqualTo(503);

        secondAddress.restore();
        eventually(() -> known.answer("DELETE /events/jobs/" + id));
        assertThat(postgres.outboxSize()).isZero();
    }
}
