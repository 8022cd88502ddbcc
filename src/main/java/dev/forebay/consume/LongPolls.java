package dev.forebay.consume;

import dev.forebay.base.Clock;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Lets consumers wait for events. Of those that wait for one group on one event loop, only the first asks Redis, and
 * none blocks a connection. A group that keeps finding nothing falls asleep among the {@link QuietGroups}.
 */
public final class LongPolls {
    private static final long FIRST_PAUSE_MILLIS = 2;
    private static final long TICK_MILLIS = 50;

    /** Among more groups than this, one that finds nothing falls asleep at once. */
    private static final int FEW_GROUPS = 8;

    /** The longest that a consumer who has gone keeps its place. */
    private static final long GONE_CHECK_MILLIS = 250;

    /** Leases up to {@code most} events, and gives none at once if there are none. */
    interface Events {
        Future<List<DeliveredEvent>> take(Queue queue, String group, int most);
    }

    /** Runs a task on the same event loop after a pause, which may be 0. */
    interface Scheduler {
        void after(long millis, Runnable task);
    }

    private record Key(Queue queue, String name) {}

    private record Waiter(int most, long until, BooleanSupplier isGone, Promise<List<DeliveredEvent>> events) {}

    private static final class Group {
        final Key key;
        final Deque<Waiter> waiters = new ArrayDeque<>();
        boolean isAsleep;

        /** No waiter needs to leave before then. */
        long checkAt = Long.MAX_VALUE;

        Group(Key key) {
            this.key = key;
        }
    }

    private final Events leases;
    private final QuietGroups quiet;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Semaphore places;
    private final Map<Key, Group> groups = new HashMap<>();
    private boolean ticking;

    LongPolls(Events leases, QuietGroups quiet, Clock clock, Scheduler scheduler, Semaphore places) {
        this.leases = leases;
        this.quiet = quiet;
        this.clock = clock;
        this.scheduler = scheduler;
        this.places = places;
    }

    /** Gives no events if none comes in time, or once the consumer {@code isGone}. */
    public Future<List<DeliveredEvent>> lease(
            Queue queue, String name, int most, Duration wait, BooleanSupplier isGone) {
        if (wait.isZero()) {
            return leases.take(queue, name, most);
        }
        if (!places.tryAcquire()) {
            return OutcomeUnknown.because("Too many consumers are waiting");
        }
        long now = clock.monotonicMillis();
        Waiter waiter = new Waiter(most, now + wait.toMillis(), isGone, Promise.promise());
        Group group = groups.computeIfAbsent(new Key(queue, name), Group::new);
        group.waiters.add(waiter);
        group.checkAt = Math.min(group.checkAt, Math.min(waiter.until(), now + GONE_CHECK_MILLIS));
        if (group.waiters.size() == 1) {
            serve(group, FIRST_PAUSE_MILLIS);
        } else if (group.isAsleep) {
            // However short its wait, a consumer must not miss an event that was there before it came.
            quiet.hurry(queue);
        }
        return waiter.events().future().onComplete(left -> places.release());
    }

    private void serve(Group group, long pause) {
        group.isAsleep = false;
        Waiter first = group.waiters.getFirst();
        // An event that is leased to nobody would wait out the lease, and lose an attempt.
        boolean isGone = first.isGone().getAsBoolean();
        Future<List<DeliveredEvent>> taken = isGone
                ? Future.succeededFuture(List.of())
                : leases.take(group.key.queue(), group.key.name(), first.most());
        taken.onComplete(result -> {
            boolean isServed = isGone || (result.succeeded() && !result.result().isEmpty());
            List<Waiter> leaving = isServed ? List.of(group.waiters.remove()) : takeLeaving(group, result.failed());
            if (group.waiters.isEmpty()) {
                groups.remove(group.key);
            } else if (isServed) {
                scheduler.after(0, () -> serve(group, FIRST_PAUSE_MILLIS));
            } else if (pause < TICK_MILLIS && groups.size() <= FEW_GROUPS) {
                scheduler.after(pause, () -> serve(group, 2 * pause));
            } else {
                group.isAsleep = true;
                quiet.add(group.key.queue(), group.key.name(), () -> serve(group, TICK_MILLIS));
                keepTicking();
            }
            leaving.forEach(waiter -> waiter.events().handle(result));
        });
    }

    /** Removes those whose wait is over, or else all. */
    private List<Waiter> takeLeaving(Group group, boolean all) {
        long now = clock.monotonicMillis();
        List<Waiter> leaving = new ArrayList<>();
        if (all || now >= group.checkAt) {
            group.waiters.removeIf(
                    waiter -> (all || now >= waiter.until() || waiter.isGone().getAsBoolean()) && leaving.add(waiter));
            group.checkAt = group.waiters.stream().mapToLong(Waiter::until).reduce(now + GONE_CHECK_MILLIS, Math::min);
        }
        return leaving;
    }

    private void keepTicking() {
        if (!ticking && !quiet.isEmpty()) {
            ticking = true;
            scheduler.after(TICK_MILLIS, this::tick);
        }
    }

    /** A wait ends only after the tick's looks, which may still find it an event. */
    private void tick() {
        ticking = false;
        long now = clock.monotonicMillis();
        List<Group> due = groups.values().stream()
                .filter(group -> group.isAsleep && now >= group.checkAt)
                .toList();
        quiet.tick().onComplete(looked -> due.forEach(this::endWaits));
        keepTicking();
    }

    private void endWaits(Group group) {
        if (!group.isAsleep) {
            return;
        }
        List<Waiter> leaving = takeLeaving(group, false);
        if (group.waiters.isEmpty()) {
            group.isAsleep = false;
            groups.remove(group.key);
            quiet.remove(group.key.queue(), group.key.name());
        }
        leaving.forEach(waiter -> waiter.events().complete(List.of()));
    }
}
