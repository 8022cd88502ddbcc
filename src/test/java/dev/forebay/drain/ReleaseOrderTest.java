package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.StoredJob;
import dev.forebay.outbox.BatchSelector.Head;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReleaseOrderTest extends DrainFixture {
    private static final String GROUPS = "maxWaiting: 100, groups: {}";
    private static final String AGING = "maxWaiting: 100, aging: { every: 1m, step: 2 }";
    private static final int MANY = 100;

    @Test
    void aPlainBatchIsChosenByPriorityAndSentInOrderOfArrival() {
        store(List.of(row(1, 2, "{\"priority\":5}"), row(2, 2, "{\"priority\":9}"), row(3, 2, "{\"priority\":1}")));

        assertThat(next(orderOf(""), 2)).containsExactly(1L, 3L);
    }

    @Test
    void groupsTakeTurnsWithinAPriority() {
        addGroup(1, "a", MANY, MANY, 1, 2, 3);
        addGroup(1, "b", MANY, MANY, 4, 5);
        addGroup(2, "c", MANY, MANY, 6);

        assertThat(next(orderOf(GROUPS), MANY)).containsExactly(1L, 4L, 2L, 5L, 3L, 6L);
        assertThat(next(orderOf(GROUPS), 3)).containsExactly(1L, 4L, 2L);
    }

    @Test
    void aGroupsLimitCoversAllItsPriorities() {
        addGroup(1, "a", 2, MANY, 1);
        addGroup(2, "a", 2, MANY, 2, 3);
        addGroup(2, "b", 2, MANY, 4);

        assertThat(next(orderOf(GROUPS), MANY)).containsExactly(1L, 2L, 4L);
    }

    @Test
    void aLowerPriorityWaitsWhileAHigherOneMayHaveUnreadRows() {
        addGroup(1, "a", MANY, 2, 1, 2);
        addGroup(2, "b", MANY, MANY, 3);

        assertThat(next(orderOf(GROUPS), MANY)).containsExactly(1L, 2L);
        assertThat(calls()).containsExactly("priorities", "heads 1", "rows");
        assertThat(next(orderOf(AGING), MANY)).containsExactly(1L, 2L);
    }

    @Test
    void eachPriorityGoesOnAfterTheGroupThatItLastReleasedOrSearched() {
        ReleaseOrder order = orderOf(GROUPS);
        addGroup(1, "a", MANY, MANY, 1);
        outbox.heads.put(2, List.of(new Head("m", null, 0, 0, 0, 0)));
        next(order, MANY);

        order.released(
                List.of(row(1, 2, "{\"priority\":1,\"group\":{\"id\":\"a\"}}").job()), true);
        next(order, MANY);

        assertThat(outbox.afterGroups).containsExactly("", "", "a", "m");
    }

    @Test
    void aPriorityThatRunsOutOfRowsIsForgotten() {
        ReleaseOrder order = orderOf(GROUPS);
        order.released(List.of(row(1, 2, "{\"priority\":1}").job()), true);
        next(order, MANY);
        addGroup(1, "a", MANY, MANY, 2);

        next(order, MANY);

        assertThat(outbox.afterGroups).containsExactly("");
    }

    @Test
    void aJobThatHasAgedOvertakesAMoreUrgentOne() {
        ReleaseOrder order = orderOf(AGING);
        addGroup(5, "default", MANY, MANY, 1);
        clock.advance(59_999);
        addGroup(4, "default", MANY, MANY, 2);

        assertThat(next(order, MANY)).containsExactly(2L, 1L);
        clock.advance(1);
        assertThat(next(order, MANY)).containsExactly(1L, 2L);
    }

    @Test
    void agingComparesTheTenMostUrgentPrioritiesAndThoseOfTheOldestRows() {
        addGroup(50, "default", MANY, MANY, 1);
        outbox.prioritiesOfOldest.add(50);
        outbox.instead.put(
                "priorities",
                () -> Future.succeededFuture(
                        IntStream.rangeClosed(2, 20).boxed().toList()));
        clock.advance(HOUR);
        IntStream.rangeClosed(2, 20).forEach(priority -> addGroup(priority, "default", MANY, MANY, priority));

        assertThat(next(orderOf(AGING), 2)).containsExactly(1L, 2L);
        assertThat(calls()).endsWith("heads 11", "heads 50", "rows");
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

    private void addGroup(int priority, String group, int allowance, int share, long... seqs) {
        for (long seq : seqs) {
            store(List.of(row(seq)));
            outbox.heads
                    .computeIfAbsent(priority, absent -> new ArrayList<>())
                    .add(new Head(group, seq, seq, clock.epochMillis(), allowance, share));
        }
    }

    private static List<Long> next(ReleaseOrder order, int maxRows) {
        return order.next(START, maxRows, Long.MAX_VALUE).result().stream()
                .map(StoredJob::seq)
                .toList();
    }
}
