package dev.forebay.drain;

import static dev.forebay.drain.BacklogState.NEVER;

import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The backlogs that cannot move. They have no lock, and cost no call of their own: each is woken once what it
 * {@linkplain Wait waits for} is seen, or it needs housekeeping.
 */
final class Sleepers {
    /** Puts a backlog in line. A turn that is not {@code promising} will probably move no job. */
    interface Line {
        void add(BacklogState backlog, boolean promising);
    }

    /** What needs looks, now or once Redis is back. */
    private static final Set<Wait> LOOKED_FOR = EnumSet.of(Wait.ROOM, Wait.SLOT, Wait.MEMORY, Wait.REDIS);

    private final DrainContext drain;
    private final Line line;
    private final Lookout lookout;
    private final Surveyor surveyor;
    private final Set<BacklogState> asleep = new LinkedHashSet<>();

    /** Those that are visited on every tick, since they may well go on within milliseconds. */
    private final Set<BacklogState> restless = new LinkedHashSet<>();

    private long visitAllAt = Long.MIN_VALUE;
    private long reviewAt = Long.MIN_VALUE;

    Sleepers(DrainContext drain, Line line) {
        this.drain = drain;
        this.line = line;
        this.lookout = new Lookout(drain, this::see);
        this.surveyor = new Surveyor(drain, backlog -> wakeForChores(backlog, drain.now()));
    }

    /** Takes a new backlog, which gets a turn only if nothing is known to stand in its way. */
    void add(BacklogState backlog) {
        askChoresSoon(backlog);
        resume(backlog, false, true);
    }

    void addAfterTurn(BacklogState backlog, Wait wait) {
        backlog.isHeld = backlog.queue.waitingLimit() > 0 && wait.isByPolicy();
        backlog.isUnsettled = false;
        backlog.expiresAt = NEVER;
        backlog.askChoresAt = NEVER;
        askChoresSoon(backlog);
        sleep(backlog, wait);
    }

    void remove(BacklogState backlog) {
        asleep.remove(backlog);
        restless.remove(backlog);
        backlog.waitsFor = null;
    }

    /** Says that the outbox has changed the backlog. */
    void stir(BacklogState backlog) {
        backlog.isStirred = true;
        if (backlog.waitsFor != null) {
            restless.add(backlog);
        }
        askChoresSoon(backlog);
        if (backlog.waitsFor == Wait.LOCK) {
            backlog.askDelayAt =
                    Math.min(backlog.askDelayAt, drain.now() + drain.intervals().drainPoll());
        }
    }

    /** Compares a few numbers for each sleeper, and sends the questions that are due. */
    void tick() {
        long now = drain.now();
        if (now >= reviewAt) {
            reviewAt = now + drain.intervals().housekeeping();
            lookout.pace((int) asleep.stream()
                    .filter(backlog -> LOOKED_FOR.contains(backlog.waitsFor))
                    .count());
            asleep.forEach(this::review);
        }
        boolean visitsAll = now >= visitAllAt;
        if (visitsAll) {
            visitAllAt = now + drain.intervals().drainPoll();
        }
        for (BacklogState backlog : List.copyOf(visitsAll ? asleep : restless)) {
            visit(backlog, now);
        }
        restless.removeIf(backlog -> !isRestless(backlog, now));
        lookout.send();
        surveyor.send();
    }

    private void visit(BacklogState backlog, long now) {
        if (isOver(backlog, now)) {
            resume(backlog);
        }
        wakeForChores(backlog, now);
        if (backlog.waitsFor != null) {
            surveyor.watch(backlog, now);
            if (needsLooks(backlog)) {
                lookout.watch(backlog, now);
            }
            if (backlog.delayEndsAt < visitAllAt) {
                restless.add(backlog);
            }
        }
    }

    private boolean isRestless(BacklogState backlog, long now) {
        return backlog.isLively(now) || backlog.waitsFor == Wait.TIME || backlog.delayEndsAt < visitAllAt;
    }

    private void askChoresSoon(BacklogState backlog) {
        backlog.askChoresAt =
                Math.min(backlog.askChoresAt, drain.now() + drain.intervals().housekeeping());
    }

    /** A slot may have moved, and a shortage of memory becomes a stall by lasting. */
    private void review(BacklogState backlog) {
        backlog.node = drain.redis().nodeOf(backlog.queue);
        if (backlog.waitsFor != Wait.TIME) {
            backlog.drainer.reportSleep(backlog.isObstructed()
                    && !backlog.isRedisDown()
                    && !backlog.work.isStopped()
                    && backlog.waitsFor != Wait.LOCK);
        }
    }

    private boolean isOver(BacklogState backlog, long now) {
        if (backlog.node.isRetired()) {
            backlog.node = drain.redis().nodeOf(backlog.queue);
        }
        return switch (Objects.requireNonNull(backlog.waitsFor)) {
                    case TIME -> true;
                    case REDIS -> !backlog.isRedisDown();
                    case RESUME -> !backlog.work.isStopped();
                    case IDENTITY -> drain.isOwn().test(backlog.queue, backlog.drainer.backlog);
                    case ROOM -> false;
                    case MEMORY -> !backlog.isObstructed();
                    case LOCK -> now >= backlog.delayEndsAt;
                    case ROWS, SLOT -> now >= backlog.delayEndsAt || backlog.isStirred;
                }
                && backlog.drainer.isDue();
    }

    private static boolean needsLooks(BacklogState backlog) {
        return (backlog.waitsFor == Wait.ROOM
                        || backlog.waitsFor == Wait.SLOT
                        || (backlog.waitsFor == Wait.MEMORY
                                && backlog.node.memory().hasHeadroom()))
                && !backlog.isRedisDown();
    }

    private void see(BacklogState backlog, Wait asked, @Nullable Boolean isYes) {
        if (isYes == null) {
            // The turn finds out what is wrong, and says so.
            if (!backlog.isRedisDown()) {
                wake(backlog, false);
            }
        } else if (!isYes) {
            backlog.isHeld |= asked == Wait.ROOM;
        } else if (asked != Wait.MEMORY) {
            resume(backlog, true, true);
        } else if (backlog.drainer.isDue()) {
            wake(backlog, true);
        }
    }

    private void wakeForChores(BacklogState backlog, long now) {
        if ((now >= backlog.expiresAt || (backlog.isUnsettled && !backlog.isRedisDown()))
                && backlog.waitsFor != null
                && backlog.waitsFor != Wait.LOCK
                && backlog.drainer.isDueForHousekeeping()) {
            wake(backlog, false);
        }
    }

    private void resume(BacklogState backlog) {
        // One that has just had a turn needs no look: if it had lacked room, it would be waiting for that.
        boolean hadTurn = backlog.waitsFor == Wait.TIME
                || Objects.requireNonNull(backlog.waitsFor).isForRows();
        resume(backlog, hadTurn, !(backlog.waitsFor == Wait.TIME && backlog.drainer.isFailing()));
    }

    private void resume(BacklogState backlog, boolean hasRoom, boolean promising) {
        backlog.node = drain.redis().nodeOf(backlog.queue);
        if (backlog.isRedisDown()) {
            sleep(backlog, Wait.REDIS);
        } else if (backlog.work.isStopped()) {
            sleep(backlog, Wait.RESUME);
        } else if (!drain.isOwn().test(backlog.queue, backlog.drainer.backlog)) {
            sleep(backlog, Wait.IDENTITY);
        } else if (!hasRoom && backlog.queue.waitingLimit() > 0) {
            sleep(backlog, Wait.ROOM);
        } else if (backlog.isObstructed()) {
            sleep(backlog, Wait.MEMORY);
        } else {
            // Only a turn can tell whether any group may move, and in a crowd few can.
            wake(
                    backlog,
                    promising
                            && !(backlog.isInCrowd
                                    && backlog.queue.config().release().groups() != null));
        }
    }

    private void sleep(BacklogState backlog, Wait wait) {
        long now = drain.now();
        asleep.add(backlog);
        restless.add(backlog);
        backlog.waitsFor = wait;
        backlog.isHeld &= wait.isByPolicy();
        // A turn that a look has brought about in vain leaves the next look as far off as it was.
        backlog.lookAt = backlog.lookAt == NEVER ? now : backlog.lookAt;
        backlog.delayEndsAt = NEVER;
        backlog.askDelayAt = wait == Wait.LOCK || wait.isForRows() ? now : NEVER;
        if (wait == Wait.SLOT) {
            lookout.watchClosely(List.of(backlog));
        }
    }

    private void wake(BacklogState backlog, boolean promising) {
        remove(backlog);
        backlog.isStirred = false;
        line.add(backlog, promising);
    }
}
