package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Installations with their own outboxes feed one queue. */
@DefaultTimeouts
class TwoOutboxesIT extends IntegrationTest {
    private static final String SHORT_WINDOW = "queues: { events: { idempotencyWindow: 3s } }";

    private FaultProxy network;
    private RunningGateway one;
    private RunningGateway other;

    @BeforeEach
    void startGateways() {
        network = stack.proxyTo(redis);
        one = stack.gateway()
                .redis(network.url())
                .with(SHORT_WINDOW)
                .sweepingOften()
                .start();
        other = stack.gateway()
                .with("postgres: { schema: other }")
                .with(Route.THROUGH_OUTBOX.config)
                .with(SHORT_WINDOW)
                .sweepingOften()
                .start();
    }

    @Test
    void replayWhoseReplyWasLostIsNotRepeatedAfterTheOthers() {
        cutOff(one, network);
        ledger.record(one.add("events", job("unanswered")));
        Fault lostReply = network.swallowReplyTo("unanswered").thenCut();
        network.restore();
        lostReply.awaitReply();

        String between = ledger.record(other.add("events", job("between"))).id();
        eventually(() -> assertThat(redis.streamed("events")).contains(between));
        network.restore();

        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    void windowThatComesLateStaysUntilEachOutboxHasLookedAtIt() {
        String marks = "forebay:events:marks";
        String holds = "forebay:events:holds";
        String later = job("later", "{\"delay\":3600000}");
        ledger.record(one.addWithKey("events", job("first"), "another"));
        ledger.record(other.addWithKey("events", later, "key"));
        one.addWithKey("events", later, "key").id();
        for (String schema : List.of("forebay", "other")) {
            postgres.execute("UPDATE " + schema + ".outbox SET arrived_at = arrived_at - interval '1 hour',"
                    + " dedup_until = dedup_until - interval '1 hour'");
        }
        cutOff(one, network);
        postgres.execute("UPDATE other.outbox SET release_at = now()");
        eventually(() -> assertThat(redis.streamed("events")).hasSize(2));

        // So ends a sweep that has listed the windows just before that replay.
        long now = System.currentTimeMillis();
        String swept = (now - GatewaySetup.GRACE.toMillis()) + " " + now;
        redis.texts("HKEYS", holds).forEach(outbox -> redis.call("HSET", holds, outbox, swept));
        redis.call("ZADD", marks, now - 60_000, "unneeded");
        eventually(() -> assertThat(redis.texts("ZRANGE", marks, 0, -1)).doesNotContain("unneeded"));
        network.restore();
        postgres.execute("UPDATE forebay.outbox SET release_at = now()");

        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).isEqualTo(ledger.acknowledged());
        eventually(
                () -> assertThat(redis.number("ZCOUNT", marks, 0, now - 60_000)).isZero());
        assertThat(redis.texts("KEYS", holds + ":*")).isEmpty();
    }

    @Test
    void sweepLeavesTheReceiptsAndWindowsThatTheOtherNeeds() {
        ledger.record(one.addWithKey("events", job("first"), "pending"));
        ledger.record(one.addWithKey("events", job("first"), "scheduled"));
        one.addWithKey("events", job("repeat", "{\"delay\":3600000}"), "scheduled")
                .id();
        Fault lostReply = network.swallowReplyTo("in-doubt").thenCut();
        ledger.record(one.add("events", job("in-doubt")));
        lostReply.awaitReply();
        assertThat(one.addWithKey("events", job("repeat"), "pending").status()).isEqualTo(202);
        // The other sweeps this receipt when it would sweep the rest.
        redis.call("HSET", "forebay:events:receipts", System.currentTimeMillis() + 4000 + "-of-format1", "e");
        eventually(() -> assertThat(redis.texts("HKEYS", "forebay:events:receipts"))
                .noneMatch(token -> token.endsWith("format1")));

        network.restore();
        eventually(() -> assertThat(postgres.outbox("pending")).isEmpty());
        ledger.assertEachArrivedOnce(redis.streamed("events"));

        // Once both have swept, the window that no row names goes.
        eventually(
                () -> assertThat(redis.number("ZCARD", "forebay:events:marks")).isOne());
        // That of the scheduled repeat stays, also under the name that it gets when its key is used again.
        cutOff(one, network);
        String reused = ledger.record(other.addWithKey("events", job("later"), "scheduled"))
                .id();
        eventually(() ->
                assertThat(redis.streamed("events")).filteredOn(reused::equals).hasSize(2));
        throughout(
                GatewaySetup.SWEEP.multipliedBy(6),
                () -> assertThat(redis.number("ZCARD", "forebay:events:marks")).isEqualTo(2));
        network.restore();
        postgres.execute("UPDATE forebay.outbox SET release_at = now()");
        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).isEqualTo(ledger.acknowledged());
    }
}
