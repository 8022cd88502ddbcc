package dev.forebay.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.TestClock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequestIdsTest {
    private final TestClock clock = new TestClock();
    private final RequestIds ids = new RequestIds(clock);

    @Test
    void idsOfOneMillisecondSortAsTheyWereMade() {
        assertThat(Stream.generate(() -> ids.next().toString()).limit(5000)).isSorted();
    }

    @Test
    void anIdHasTheTimeOfTheClockAlsoAfterThatHasSteppedBack() {
        ids.next();
        clock.advance(-60_000);

        assertThat(RequestIds.timeOf(ids.next())).isEqualTo(clock.epochMillis());
    }
}
