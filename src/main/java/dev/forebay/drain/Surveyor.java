package dev.forebay.drain;

import static dev.forebay.drain.BacklogState.NEVER;

import dev.forebay.outbox.Surveys;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Asks the outbox for many sleeping backlogs at once when each will need a turn. The answers hold until the backlog
 * changes, so one that stands still is not asked about again.
 */
final class Surveyor {
    private static final int BACKLOGS_PER_CALL = 1000;

    /** Those that are searched for the first row to expire. */
    private static final int ROWS_PER_CALL = 20_000;

    private final DrainContext drain;
    private final Consumer<BacklogState> onChores;
    private final List<BacklogState> forDelays = new ArrayList<>();
    private final List<BacklogState> forChores = new ArrayList<>();
    private long rowsToSearch;
    private Future<?> delays = Future.succeededFuture();
    private Future<?> chores = Future.succeededFuture();

    Surveyor(DrainContext drain, Consumer<BacklogState> onChores) {
        this.drain = drain;
        this.onChores = onChores;
    }

    /** To be called for each sleeping backlog, before each {@link #send}. */
    void watch(BacklogState backlog, long now) {
        if (now >= backlog.askDelayAt && delays.isComplete() && forDelays.size() < BACKLOGS_PER_CALL) {
            backlog.askDelayAt = NEVER;
            forDelays.add(backlog);
        }
        // The gateway that has the lock does the housekeeping.
        if (now >= backlog.askChoresAt
                && backlog.waitsFor != Wait.LOCK
                && chores.isComplete()
                && forChores.size() < BACKLOGS_PER_CALL
                && rowsToSearch < ROWS_PER_CALL) {
            backlog.askChoresAt = NEVER;
            forChores.add(backlog);
            rowsToSearch += backlog.queue.config().maxAge() == null
                    ? 0
                    : Math.min(backlog.work.pending(), Surveys.ROWS_SEARCHED);
        }
    }

    void send() {
        List<BacklogState> delayed = List.copyOf(forDelays);
        List<BacklogState> untended = List.copyOf(forChores);
        forDelays.clear();
        forChores.clear();
        rowsToSearch = 0;
        if (!delayed.isEmpty()) {
            delays = askDelays(delayed);
        }
        if (!untended.isEmpty()) {
            chores = askChores(untended);
        }
    }

    private Future<?> askDelays(List<BacklogState> page) {
        return drain.surveys().delays(keysOf(page)).onComplete(answers -> {
            long now = drain.now();
            for (BacklogState backlog : page) {
                Surveys.Delays found = answers.succeeded() ? answers.result().get(backlog.key) : null;
                if (found == null) {
                    backlog.askDelayAt = now;
                } else if (backlog.waitsFor != Wait.LOCK) {
                    backlog.delayEndsAt = now + found.limitedMillis();
                } else if (found.lockedMillis() == 0) {
                    backlog.delayEndsAt = now;
                } else {
                    // The lock may have been renewed by then.
                    backlog.askDelayAt = Math.min(backlog.askDelayAt, now + found.lockedMillis());
                }
            }
        });
    }

    private Future<?> askChores(List<BacklogState> page) {
        Map<String, Long> skews = page.stream()
                .filter(backlog -> backlog.queue.config().maxAge() != null)
                .collect(Collectors.toMap(backlog -> backlog.key, backlog -> backlog.node.assumedSkew()));
        return drain.surveys().chores(keysOf(page), skews).onComplete(answers -> {
            long now = drain.now();
            for (BacklogState backlog : page) {
                Surveys.Chores found = answers.succeeded() ? answers.result().get(backlog.key) : null;
                if (found == null) {
                    backlog.askChoresAt = now + drain.intervals().housekeeping();
                } else {
                    backlog.isUnsettled = found.isUnsettled();
                    backlog.expiresAt = expiryOf(backlog, found.firstEvent(), now);
                    onChores.accept(backlog);
                }
            }
        });
    }

    private static long expiryOf(BacklogState backlog, @Nullable Instant firstEvent, long now) {
        Duration maxAge = backlog.queue.config().maxAge();
        return firstEvent == null || maxAge == null
                ? NEVER
                : now
                        + Duration.between(backlog.node.now(), firstEvent.plus(maxAge))
                                .toMillis();
    }

    private static List<String> keysOf(List<BacklogState> page) {
        return page.stream().map(backlog -> backlog.key).toList();
    }
}
