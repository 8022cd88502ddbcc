package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.queue.Queue;
import io.vertx.core.Promise;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WakerTest extends DrainFixture {
    private final Waker waker = new Waker(outbox, metrics);

    @ParameterizedTest
    @CsvSource({"holdDelaysOver: 10s, 10000", "maxWaiting: 5, 0", "type: stream, 0"})
    void aRowIsWokenOnceWhatIsLeftOfItsDelayIsWithinTheHorizon(String settings, long horizon) {
        Queue queue = queue(settings);
        long due = clock.epochMillis() + HOUR;

        clock.advance(HOUR - horizon - 1);
        assertThat(wake(queue, due)).isFalse();
        clock.advance(1);
        assertThat(wake(queue, due)).isTrue();
        assertThat(outbox.cutoffs).containsExactly(Instant.ofEpochMilli(due));
    }

    @Test
    void aQueueThatNoLongerHoldsDelaysWakesEveryRow() {
        assertThat(wake(queue(""), clock.epochMillis() + 100_000 * HOUR)).isTrue();
        assertThat(calls()).containsExactly("wake");
    }

    @Test
    void aBacklogHasOneWakingAtATimeAndAnotherAfterAFailure() {
        Queue queue = queue("");
        Promise<Void> first = Promise.promise();
        outbox.instead.put("wake", first::future);

        wake(queue, 0);
        assertThat(wake(queue, 0)).isTrue();
        assertThat(calls()).containsExactly("wake");
        first.fail("down");
        wake(queue, 0);
        assertThat(calls()).containsExactly("wake");
    }

    private boolean wake(Queue queue, long firstDue) {
        return waker.wakeDue(queue, KEY, firstDue, Instant.ofEpochMilli(clock.epochMillis()));
    }
}
