package dev.forebay.outbox;

import static dev.forebay.outbox.RowState.EXPIRED;
import static dev.forebay.outbox.RowState.PARKED;
import static dev.forebay.outbox.RowState.PENDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.outbox.OutboxRows.Action;
import dev.forebay.outbox.OutboxRows.RowFilter;
import org.junit.jupiter.api.Test;

class OutboxRowsTest {
    @Test
    void expiredRowIsSkippedByARetryUnlessItIsForced() {
        assertThat(Action.RETRY.changes(RowFilter.ALL)).containsExactly(PARKED);
        assertThat(Action.RETRY.counts()).containsExactly(PARKED, EXPIRED);
        assertThat(Action.FORCED_RETRY.changes(RowFilter.ALL)).containsExactly(PARKED, EXPIRED);
    }

    @Test
    void discardTakesRowsInAnyState() {
        assertThat(Action.DISCARD.changes(RowFilter.ALL)).containsExactly(RowState.values());
    }

    @Test
    void filterNarrowsAnActionAndNeverWidensIt() {
        assertThat(Action.DISCARD.changes(inState(PENDING))).containsExactly(PENDING);
        assertThat(Action.RETRY.changes(inState(EXPIRED))).isEmpty();
    }

    private static RowFilter inState(RowState state) {
        return new RowFilter(null, state, null, null, null, null);
    }
}
