package dev.forebay.drain;

import static java.util.Objects.requireNonNull;

import dev.forebay.redis.ReplayTarget;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Asks Redis for many sleeping backlogs at once whether their queues have room, are dry, or have a slot to free. The longer a backlog has
 * stood still, and the more there are, the less often it is looked at.
 */
final class Lookout {
    /** The pace for the backlogs that have long stood still, all together. */
    private static final int LOOKS_PER_SECOND = 2500;

    /** Redis serves nobody else during a call. */
    private static final int LOOKS_PER_CALL = 250;

    /** A group's next job waits for the look that sees the end of the last, and no worker tells of that. */
    private static final long CLOSE_PAUSE_MILLIS = 4;
    /** That pause grows by a millisecond for each such span in which the backlog has not moved. */
    private static final long STILL_MILLIS = 1000;

    private static final Map<Wait, ReplayTarget.Question> QUESTIONS = Map.of(
            Wait.ROOM,
            ReplayTarget.Question.ROOM,
            Wait.MEMORY,
            ReplayTarget.Question.DRY,
            Wait.SLOT,
            ReplayTarget.Question.SLOT);

    /** Those that can share a call. They have one under way at most, so a slow server delays no other. */
    private record Kind(RedisNode node, String type) {}

    /** {@code isYes} is null if the look has failed. */
    interface Answers {
        void take(BacklogState backlog, Wait asked, @Nullable Boolean isYes);
    }

    private final DrainContext drain;
    private final Answers answers;
    private final Map<Kind, Deque<BacklogState>> due = new HashMap<>();
    private final Set<Kind> underWay = new HashSet<>();
    private long longestPause;
    private final Set<BacklogState> closelyWatched = new LinkedHashSet<>();

    Lookout(DrainContext drain, Answers answers) {
        this.drain = drain;
        this.answers = answers;
    }

    /** To be called for each backlog that needs looks, before each {@link #send}. */
    void watch(BacklogState backlog, long now) {
        if (now >= backlog.lookAt) {
            backlog.lookAt = BacklogState.NEVER;
            Kind kind = new Kind(backlog.node, backlog.queue.config().type().label());
            Deque<BacklogState> line = due.computeIfAbsent(kind, absent -> new ArrayDeque<>());
            if (backlog.isLively(now)) {
                line.addFirst(backlog);
            } else {
                line.addLast(backlog);
            }
        }
    }

    /** Looks at backlogs that wait for a slot sooner than the drain's next poll would. */
    void watchClosely(Collection<BacklogState> backlogs) {
        if (closelyWatched.isEmpty() && !backlogs.isEmpty()) {
            drain.vertx().setTimer(CLOSE_PAUSE_MILLIS + longestPause, id -> lookClosely());
        }
        closelyWatched.addAll(backlogs);
    }

    private void lookClosely() {
        long now = drain.now();
        List<BacklogState> still = closelyWatched.stream()
                .filter(backlog -> backlog.waitsFor == Wait.SLOT
                        && !backlog.isRedisDown()
                        && slotPause(backlog, now) < usualPause())
                .toList();
        closelyWatched.clear();
        still.forEach(backlog -> watch(backlog, now));
        send();
        watchClosely(still);
    }

    private long usualPause() {
        return Math.max(longestPause, drain.intervals().drainPoll() / 2);
    }

    private long slotPause(BacklogState backlog, long now) {
        return longestPause + (now - backlog.activeAt) / STILL_MILLIS;
    }

    /** Takes the number of backlogs that need looks. */
    void pace(int watched) {
        longestPause = watched * 1000L / LOOKS_PER_SECOND;
    }

    void send() {
        List.copyOf(due.keySet()).forEach(this::send);
    }

    private void send(Kind kind) {
        Deque<BacklogState> line = due.get(kind);
        if (line == null || underWay.contains(kind)) {
            return;
        }
        Map<BacklogState, Wait> page = new LinkedHashMap<>();
        while (!line.isEmpty() && page.size() < LOOKS_PER_CALL) {
            BacklogState backlog = line.remove();
            if (backlog.waitsFor != null && QUESTIONS.containsKey(backlog.waitsFor)) {
                page.put(backlog, backlog.waitsFor);
            }
        }
        if (line.isEmpty()) {
            due.remove(kind);
        }
        if (!page.isEmpty()) {
            underWay.add(kind);
            look(page).onComplete(done -> {
                underWay.remove(kind);
                send(kind);
            });
        }
    }

    private Future<?> look(Map<BacklogState, Wait> page) {
        List<ReplayTarget.Look> looks = page.entrySet().stream()
                .map(entry ->
                        new ReplayTarget.Look(entry.getKey().queue, requireNonNull(QUESTIONS.get(entry.getValue()))))
                .toList();
        return drain.redis().look(looks).andThen(found -> {
            long now = drain.now();
            Iterator<Boolean> each = found.succeeded() ? found.result().iterator() : null;
            page.forEach((backlog, asked) -> {
                Boolean isYes = each == null ? null : each.next();
                if (backlog.waitsFor == asked) {
                    long pause = asked == Wait.SLOT ? slotPause(backlog, now) : (now - backlog.activeAt) / 2;
                    backlog.lookAt = now + Math.min(usualPause(), pause);
                    answers.take(backlog, asked, isYes);
                }
            });
        });
    }
}
