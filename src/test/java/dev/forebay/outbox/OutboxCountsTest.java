package dev.forebay.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.outbox.Backlog.Relation;
import dev.forebay.outbox.OutboxCounts.Depth;
import dev.forebay.outbox.OutboxCounts.Head;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutboxCountsTest {
    private static final Backlog OWN = new Backlog("jobs:2", Relation.OWN, null, "", "");
    private static final Backlog UNMERGED = new Backlog("jobs:3", Relation.UNMERGED, null, "", "");
    private static final Backlog FOREIGN = new Backlog("jobs", Relation.FOREIGN, null, "", "");

    @Test
    void unmergedBacklogCountsAsTheQueuesOwnAndAForeignOneApart() {
        Depth foreign = new Depth(FOREIGN, 100, 0, 0, new Head(1, 9000), false, 0, 0, null, true);
        List<Depth> depths = List.of(
                foreign,
                new Depth(OWN, 1, 2, 3, new Head(9, 10), false, 4, 700, null, true),
                new Depth(UNMERGED, 10, 20, 30, new Head(5, 600), true, 40, 50, null, true));

        assertThat(Depth.byName(depths))
                .hasSize(2)
                .containsEntry("jobs:1", foreign)
                .containsEntry("jobs", new Depth(OWN, 11, 22, 33, new Head(5, 600), true, 44, 50, null, true));
    }

    @Test
    void backlogWithoutPendingRowsHidesNoOthersFirstRow() {
        Depth empty = new Depth(OWN, 0, 1, 0, null, false, 0, 0, null, true);
        Depth waiting = new Depth(UNMERGED, 1, 0, 0, new Head(5, 600), false, 0, 0, null, true);

        assertThat(Depth.byName(List.of(empty, waiting)).get("jobs").head()).isEqualTo(waiting.head());
        assertThat(Depth.byName(List.of(waiting, empty)).get("jobs").head()).isEqualTo(waiting.head());
    }
}
