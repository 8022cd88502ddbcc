package dev.forebay.drain;

import dev.forebay.maintenance.KnownBacklogs;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.outbox.ReplayLog;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the rows of unmerged backlogs into their queues' own, a page on each poll. */
final class Merger {
    private static final Logger LOG = LoggerFactory.getLogger(Merger.class);

    private final ReplayLog outbox;
    private final KnownBacklogs known;
    private final Map<String, Backlog> unmerged = new HashMap<>();
    private final Set<String> failing = new HashSet<>();

    /** The names of the queues that have more rows to merge. */
    private Set<String> merging = Set.of();

    Merger(ReplayLog outbox, KnownBacklogs known) {
        this.outbox = outbox;
        this.known = known;
    }

    boolean isIdle() {
        return unmerged.isEmpty();
    }

    /** Gives the changes to act on. To keep their order, a queue passes for empty until its rows have joined. It never fails. */
    Future<List<Work>> merge(List<Work> changed) {
        for (Work work : changed) {
            boolean isUnmerged = work.backlog().relation() == Backlog.Relation.UNMERGED && !work.isEmpty();
            unmerged.compute(work.backlog().key(), (key, before) -> isUnmerged ? work.backlog() : null);
        }
        if (unmerged.isEmpty() && merging.isEmpty()) {
            return Future.succeededFuture(changed);
        }
        Set<String> before = merging;
        merging = new HashSet<>();
        List<Future<Boolean>> merges = unmerged.values().stream()
                .map(backlog -> merge(backlog).map(more -> more && merging.add(backlog.name())))
                .toList();
        return Future.join(merges).map(merged -> {
            List<Work> toActOn = new ArrayList<>(changed);
            for (Work work : known.all()) {
                if (merging.contains(work.backlog().name())) {
                    toActOn.removeIf(work::equals);
                    toActOn.add(Work.none(work.backlog()));
                } else if (before.contains(work.backlog().name())) {
                    toActOn.add(work);
                }
            }
            return toActOn;
        });
    }

    private Future<Boolean> merge(Backlog backlog) {
        return outbox.merge(backlog)
                .onSuccess(more -> failing.remove(backlog.key()))
                .otherwise(failure -> {
                    if (failing.add(backlog.key())) {
                        LOG.warn(
                                "The rows of {} cannot join {} yet: {}",
                                backlog.label(),
                                backlog.name(),
                                failure.getMessage());
                    }
                    return false;
                });
    }
}
