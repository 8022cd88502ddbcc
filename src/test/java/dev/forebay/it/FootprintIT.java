package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static dev.forebay.fixture.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Forebay's own use of the stores grows with doubt, not with traffic. */
class FootprintIT extends IntegrationTest {
    private static final String RECEIPTS = "forebay:bull:jobs:receipts";

    @Test
    @DefaultTimeouts
    void ownKeysStayUnderOneMegabyteAfter200000Jobs() {
        redis.configure("appendonly", "no");
        FaultProxy network = stack.proxyTo(redis);
        RunningGateway gateway =
                stack.gateway().redis(network.url()).with(REMOVE_FINISHED_JOBS).start();
        // One test for both, since with the default intervals the sweep of this receipt takes as long as the jobs do.
        Fault lostReply = network.swallowReplyTo("in-doubt").thenCut();
        ledger.record(gateway.add("jobs", job("in-doubt")));
        lostReply.awaitReply();
        List<String> inDoubt = redis.texts("HKEYS", RECEIPTS);
        assertThat(inDoubt).isNotEmpty();

        stack.send(4, 100, n -> ledger.record(gateway.add("jobs", times(1000, job("replayed")))))
                .finish();
        network.restore();
        postgres.awaitEmptyOutbox();
        awaitDirectWrites(gateway, "jobs");
        stack.send(4, 5000, n -> ledger.record(gateway.add("jobs", times(20, job("direct")))))
                .finish();
        assertThat(redis.number("HLEN", RECEIPTS))
                .as("receipts not yet released")
                .isLessThan(20);
        postgres.awaitEmptyOutbox();
        BullMq worker = stack.bullMq("jobs").work(200);

        assertThat(ledger.acknowledged().size()).isGreaterThan(200_000);
        ledger.assertEachArrivedOnce(worker.finishedIds());
        assertThat(redis.bytesUnder("forebay:*")).isBetween(1L, 1L << 20);
        within(ofSeconds(60), () -> assertThat(redis.texts("HKEYS", RECEIPTS)).doesNotContainAnyElementsOf(inDoubt));
    }

    @Test
    void idleGatewayWritesNothingToPostgres() {
        RunningGateway gateway =
                stack.gateway().with(Route.THROUGH_OUTBOX.config).start();
        gateway.add("jobs", job("work"));
        postgres.awaitEmptyOutbox();
        String transactions = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint";

        // Releasing the lease may take a last write.
        eventually(() -> {
            long before = postgres.number(transactions);
            throughout(
                    ofMillis(2500),
                    () -> assertThat(postgres.number(transactions)).isEqualTo(before));
        });
    }
}
