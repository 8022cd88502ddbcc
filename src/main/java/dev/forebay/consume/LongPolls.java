package dev.forebay.consume;

import dev.forebay.base.Clock;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Lets consumers wait for events. Of those that wait for one group on one event loop, only the first asks Redis, and
 * none blocks a connection.
 */
public final class LongPolls {
    private static final long FIRST_PAUSE_MILLIS = 2;
    private static final long LONGEST_PAUSE_MILLIS = 50;

    /** Leases up to {@code most} events, and gives none at once if there are none. */
    interface Events {
        Future<List<DeliveredEvent>> take(Queue queue, String group, int most);
    }

    /** Runs a task on the same event loop after a pause, which may be 0. */
    interface Scheduler {
        void after(long millis, Runnable task);
    }

    private record Group(Queue queue, String name) {}

    private record Waiter(int most, long until, BooleanSupplier isGone, Promise<List<DeliveredEvent>> events) {}

    private final Events leases;
    private final Clock clock;
    private final Scheduler scheduler;
    private final int maxWaiting;
    private final Map<Group, Deque<Waiter>> byGroup = new HashMap<>();
    private int waiting;

    LongPolls(Events leases, Clock clock, Scheduler scheduler, int maxWaiting) {
        this.leases = leases;
        this.clock = clock;
        this.scheduler = scheduler;
        this.maxWaiting = maxWaiting;
    }

    /** Gives no events if none comes in time, or once the consumer {@code isGone}. */
    public Future<List<DeliveredEvent>> lease(
            Queue queue, String name, int most, Duration wait, BooleanSupplier isGone) {
        if (wait.isZero()) {
            return leases.take(queue, name, most);
        }
        if (waiting >= maxWaiting) {
            return OutcomeUnknown.because("Too many consumers are waiting");
        }
        Group group = new Group(queue, name);
        Waiter waiter = new Waiter(most, clock.monotonicMillis() + wait.toMillis(), isGone, Promise.promise());
        Deque<Waiter> waiters = byGroup.computeIfAbsent(group, absent -> new ArrayDeque<>());
        waiters.add(waiter);
        waiting++;
        if (waiters.size() == 1) {
            serve(group, waiters, FIRST_PAUSE_MILLIS);
        }
        return waiter.events().future().onComplete(left -> waiting--);
    }

    private void serve(Group group, Deque<Waiter> waiters, long pause) {
        Waiter first = waiters.getFirst();
        // An event that is leased to nobody would wait out the lease, and lose an attempt.
        Future<List<DeliveredEvent>> taken = first.isGone().getAsBoolean()
                ? Future.succeededFuture(List.of())
                : leases.take(group.queue(), group.name(), first.most());
        taken.onComplete(result -> {
            long now = clock.monotonicMillis();
            boolean found = result.succeeded() && !result.result().isEmpty();
            List<Waiter> leaving = found
                    ? List.of(first)
                    : waiters.stream()
                            .filter(waiter -> result.failed()
                                    || now >= waiter.until()
                                    || waiter.isGone().getAsBoolean())
                            .toList();
            waiters.removeAll(Set.copyOf(leaving));
            if (waiters.isEmpty()) {
                byGroup.remove(group);
            } else if (found) {
                scheduler.after(0, () -> serve(group, waiters, FIRST_PAUSE_MILLIS));
            } else {
                scheduler.after(pause, () -> serve(group, waiters, Math.min(2 * pause, LONGEST_PAUSE_MILLIS)));
            }
            leaving.forEach(waiter -> waiter.events().handle(result));
        });
    }
}
