package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.StoredJob;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReleaseOrderTest extends DrainFixture {
    private static final String GROUPS = "maxWaiting: 100, groups: {}";
    private static final String AGING = "maxWaiting: 100, aging: { every: 1m, step: 2 }";

    @Test
    void aPlainBatchIsChosenByPriorityAndSentInOrderOfArrival() {
        store(List.of(row(1, 2, "{\"priority\":5}"), row(2, 2, "{\"priority\":9}"), row(3, 2, "{\"priority\":1}")));

        assertThat(next(orderOf(""), 2)).containsExactly(1L, 3L);
    }

    @ParameterizedTest
    @ValueSource(strings = {GROUPS, AGING})
    void anyOtherBatchIsChosenInOneCallAndSentInTheOutboxsOrder(String settings) {
        store(List.of(row(1, 2, "{\"priority\":5}"), row(2, 2, "{\"priority\":1}")));

        assertThat(next(orderOf(settings), 2)).containsExactly(2L, 1L);
        assertThat(calls()).containsExactly("select");
    }

    @ParameterizedTest
    @ValueSource(strings = {GROUPS, AGING})
    void anOrderThatCanChangeIsNeverReadAhead(String settings) {
        orderOf(settings).readAhead(START, LongStream.range(0, 500).boxed().toList(), Long.MAX_VALUE);

        assertThat(calls()).isEmpty();
    }

    private ReleaseOrder orderOf(String settings) {
        return new ReleaseOrder(queue(settings), KEY, outbox, () -> Instant.ofEpochMilli(clock.epochMillis()));
    }

    private static List<Long> next(ReleaseOrder order, int maxRows) {
        return order.next(START, maxRows, Long.MAX_VALUE).result().stream()
                .map(StoredJob::seq)
                .toList();
    }
}
