package dev.forebay.history.operate;

import dev.forebay.base.Deadline;
import dev.forebay.base.Periodic;
import dev.forebay.history.store.EventFilter;
import dev.forebay.history.store.EventStore;
import dev.forebay.history.store.Ref;
import dev.forebay.history.store.StoredEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Goes through the events that a filter matches, page by page, for as long as one call may take. */
final class Walk {
    private static final long LONGEST_MILLIS = 5000;
    private static final int PAGE_EVENTS = 1000;

    private final EventStore store;
    private final boolean oldestFirst;
    private long stopAt = Deadline.now() + LONGEST_MILLIS;
    private EventFilter left;
    private long wanted;
    private @Nullable Ref next;

    Walk(EventStore store, EventFilter filter, boolean oldestFirst, long limit) {
        this.store = store;
        this.left = filter;
        this.oldestFirst = oldestFirst;
        this.wanted = limit;
    }

    /** Where the next call goes on, or null if the walk has reached its end. */
    @Nullable
    Ref next() {
        return next;
    }

    /** Makes the step that is under way the last. */
    void endSoon() {
        stopAt = Long.MIN_VALUE;
    }

    /** The step takes at least the first event of a page, and gives how many it has taken. */
    Future<Void> run(Vertx vertx, Function<List<StoredEvent>, Future<Integer>> step) {
        return Periodic.whileTrue(
                vertx,
                () -> store.search(left, oldestFirst, (int) Math.min(wanted, PAGE_EVENTS))
                        .compose(page -> {
                            next = page.next();
                            return page.events().isEmpty() ? Future.succeededFuture() : take(page.events(), step);
                        })
                        .map(taken -> {
                            if (next == null) {
                                return false;
                            }
                            left = oldestFirst ? left.laterThan(next) : left.earlierThan(next);
                            return wanted > 0 && Deadline.now() < stopAt;
                        }));
    }

    private Future<Void> take(List<StoredEvent> events, Function<List<StoredEvent>, Future<Integer>> step) {
        return step.apply(events).compose(taken -> {
            wanted -= taken;
            if (taken == events.size()) {
                return Future.succeededFuture();
            }
            if (Deadline.now() < stopAt) {
                return take(events.subList(taken, events.size()), step);
            }
            next = events.get(taken - 1).ref();
            return Future.succeededFuture();
        });
    }
}
