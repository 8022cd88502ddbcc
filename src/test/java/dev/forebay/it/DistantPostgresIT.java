package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An outbox in another zone, where what counts is the number of round trips. */
class DistantPostgresIT extends BacklogTest {
    private static final int BATCHES = 3;

    @Test
    void openingAndClosingABatchTakeOneRoundTripEach() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway gateway = withQueue("maxWaiting: 5000, groups: {}")
                .postgres(network.url() + "?sslmode=disable")
                .start();
        gateway.add("jobs", job("work"));
        postgres.awaitEmptyOutbox();
        answer(gateway, "POST /queues/jobs/pause");
        String batch = array(IntStream.range(0, 500)
                .mapToObj(n -> job("work", "{\"priority\":" + (1 + n % 5) + ",\"group\":{\"id\":\"g" + n % 20 + "\"}}"))
                .toArray(String[]::new));
        IntStream.range(0, BATCHES).forEach(n -> gateway.add("jobs", batch));
        IntSupplier openings = network.countRoundTrips("batch_rows = excluded.batch_rows");
        IntSupplier closings = network.countRoundTrips("batch_rows = NULL");

        answer(gateway, "POST /queues/jobs/resume");
        postgres.awaitEmptyOutbox();

        assertThat(readyInRedis()).isEqualTo(1 + 500 * BATCHES);
        assertThat(openings.getAsInt()).isEqualTo(BATCHES);
        assertThat(closings.getAsInt()).isEqualTo(BATCHES);
    }

    @Test
    void jobsGoDirectlyAgainUnderTraffic() {
        FaultProxy toRedis = stack.proxyTo(redis).delay(Duration.ofMillis(5));
        FaultProxy toPostgres = stack.proxyTo(postgres).delay(Duration.ofMillis(20));
        RunningGateway gateway =
                stack.gateway().redis(toRedis.url()).postgres(toPostgres.url()).start();
        cutOff(gateway, toRedis);
        Traffic traffic = stack.keepTrickling(4, () -> ledger.record(gateway.add("events", job("work"))));
        traffic.awaitMore(50);

        toRedis.restore();

        awaitDirectWrites(gateway, "events");
        traffic.stop();
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }
}
