package dev.forebay.maintenance;

import dev.forebay.outbox.OutboxCounts.Changes;
import dev.forebay.outbox.OutboxCounts.Work;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Adds up the drain's readings of the outbox, so that no task has to read all backlogs. For one event loop. */
public final class KnownBacklogs {
    private Map<String, Work> byKey = new LinkedHashMap<>();
    private boolean hasSplits;

    /** Gives the backlogs that have changed, with those that have become empty. */
    public List<Work> take(Changes<Work> changes) {
        Map<String, Work> changed = new LinkedHashMap<>();
        if (changes.isWhole()) {
            byKey.forEach((key, work) -> changed.put(key, Work.none(work.backlog())));
            byKey = new LinkedHashMap<>();
        }
        for (Work work : changes.backlogs()) {
            changed.put(work.backlog().key(), work);
            byKey.compute(work.backlog().key(), (key, before) -> work.isEmpty() ? null : work);
        }
        hasSplits = changes.hasSplits();
        return List.copyOf(changed.values());
    }

    /** The backlogs that have any row, or a pause. */
    public Collection<Work> all() {
        return byKey.values();
    }

    boolean hasSplits() {
        return hasSplits;
    }
}
