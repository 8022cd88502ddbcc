package dev.forebay.outbox;

import static dev.forebay.outbox.RowState.EXPIRED;
import static dev.forebay.outbox.RowState.PARKED;
import static dev.forebay.outbox.RowState.PENDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.outbox.OutboxRows.Action;
import org.junit.jupiter.api.Test;

class OutboxRowsTest {
    @Test
    void expiredRowIsSkippedByARetryUnlessItIsForced() {
        assertThat(Action.RETRY.changes(null)).containsExactly(PARKED);
        assertThat(Action.RETRY.counts()).containsExactly(PARKED, EXPIRED);
        assertThat(Action.FORCED_RETRY.changes(null)).containsExactly(PARKED, EXPIRED);
    }

    @Test
    void discardTakesRowsInAnyState() {
        assertThat(Action.DISCARD.changes(null)).containsExactly(RowState.values());
    }

    @Test
    void filterNarrowsAnActionAndNeverWidensIt() {
        assertThat(Action.DISCARD.changes(PENDING)).containsExactly(PENDING);
        assertThat(Action.RETRY.changes(EXPIRED)).isEmpty();
    }
}
