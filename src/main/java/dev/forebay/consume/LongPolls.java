package dev.forebay.consume;

import dev.forebay.base.Deadline;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.queue.Queue;
import dev.forebay.redis.stream.Leases;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Long polls. Of the consumers that wait for one group on one event loop, only the first asks Redis, and none blocks a connection. */
public final class LongPolls {
    private static final long FIRST_PAUSE_MILLIS = 2;
    private static final long LONGEST_PAUSE_MILLIS = 50;

    private record Group(Queue queue, String name) {}

    private record Waiter(int most, long until, BooleanSupplier isGone, Promise<List<DeliveredEvent>> events) {}

    private final Vertx vertx;
    private final Leases leases;
    private final int seats;
    private final Map<Group, Deque<Waiter>> lines = new HashMap<>();
    private int seated;

    LongPolls(Vertx vertx, Leases leases, int seats) {
        this.vertx = vertx;
        this.leases = leases;
        this.seats = seats;
    }

    /** Gives no events if none comes in time, or once the consumer {@code isGone}. */
    public Future<List<DeliveredEvent>> lease(
            Queue queue, String name, int most, Duration wait, BooleanSupplier isGone) {
        if (wait.isZero()) {
            return leases.take(queue, name, most);
        }
        if (seated >= seats) {
            return OutcomeUnknown.because("Too many consumers are waiting");
        }
        Group group = new Group(queue, name);
        Waiter waiter = new Waiter(most, Deadline.now() + wait.toMillis(), isGone, Promise.promise());
        Deque<Waiter> line = lines.computeIfAbsent(group, absent -> new ArrayDeque<>());
        line.add(waiter);
        seated++;
        if (line.size() == 1) {
            serve(group, line, FIRST_PAUSE_MILLIS);
        }
        return waiter.events().future().onComplete(left -> seated--);
    }

    private void serve(Group group, Deque<Waiter> line, long pause) {
        Waiter first = line.getFirst();
        // An event that is leased to nobody would wait out the lease, and lose an attempt.
        Future<List<DeliveredEvent>> taken = first.isGone().getAsBoolean()
                ? Future.succeededFuture(List.of())
                : leases.take(group.queue(), group.name(), first.most());
        taken.onComplete(result -> {
            long now = Deadline.now();
            boolean found = result.succeeded() && !result.result().isEmpty();
            List<Waiter> leaving = found
                    ? List.of(first)
                    : line.stream()
                            .filter(waiter -> result.failed()
                                    || now >= waiter.until()
                                    || waiter.isGone().getAsBoolean())
                            .toList();
            line.removeAll(Set.copyOf(leaving));
            if (line.isEmpty()) {
                lines.remove(group);
            } else if (found) {
                vertx.runOnContext(next -> serve(group, line, FIRST_PAUSE_MILLIS));
            } else {
                vertx.setTimer(pause, id -> serve(group, line, Math.min(2 * pause, LONGEST_PAUSE_MILLIS)));
            }
            leaving.forEach(waiter -> waiter.events().handle(result));
        });
    }
}
