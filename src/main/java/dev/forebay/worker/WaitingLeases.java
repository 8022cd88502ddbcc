package dev.forebay.worker;

import dev.forebay.base.Deadline;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** Lets workers wait for jobs. Of those that wait for one queue on one event loop, only the first asks Redis. */
public final class WaitingLeases {
    private static final Set<String> BRING_JOBS = Set.of("waiting", "delayed", "resumed");
    private static final Set<String> FREE_PLACES = Set.of("completed", "failed", "removed", "waiting-children");

    private record Key(JobLeases leases, Queue queue) {}

    private record Waiter(JobLeases.Ask ask, long until, Promise<List<LeasedJob>> jobs) {}

    private final Vertx vertx;
    private final EventFeeds feeds;
    private final Semaphore places;
    private final Map<Key, Line> lines = new HashMap<>();

    WaitingLeases(Vertx vertx, EventFeeds feeds, Semaphore places) {
        this.vertx = vertx;
        this.feeds = feeds;
        this.places = places;
    }

    /** Gives no jobs if none comes in time, or once the worker is gone. */
    public Future<List<LeasedJob>> lease(JobLeases leases, Queue queue, JobLeases.Ask ask, Duration wait) {
        if (wait.isZero()) {
            return leases.take(queue, ask).map(JobLeases.Take::jobs);
        } else if (!places.tryAcquire()) {
            return OutcomeUnknown.because("Too many requests are waiting");
        }
        Waiter waiter = new Waiter(ask, Deadline.now() + wait.toMillis(), Promise.promise());
        lines.computeIfAbsent(new Key(leases, queue), Line::new).join(waiter);
        return waiter.jobs().future().andThen(left -> places.release());
    }

    private final class Line implements EventFeeds.Listener {
        private final Key key;
        private final EventFeeds.Feed feed;
        private final Deque<Waiter> waiters = new ArrayDeque<>();
        private boolean isTaking;
        private boolean isMaxed;

        /** What has happened since the latest try began. */
        private boolean mayHaveJobs;

        private boolean mayHavePlaces;
        private long lookAt;
        private long timer = -1;

        Line(Key key) {
            this.key = key;
            this.feed = feeds.listen(key.queue(), EventFeeds.ANY_JOB, this);
        }

        void join(Waiter waiter) {
            waiters.add(waiter);
            // However short its wait, a worker must not miss a job that was there before it came.
            mayHaveMissed();
        }

        @Override
        public void hear(JobEvent event) {
            mayHaveJobs |= BRING_JOBS.contains(event.name());
            mayHavePlaces |= FREE_PLACES.contains(event.name());
            if (isStirred()) {
                serve();
            }
        }

        @Override
        public void mayHaveMissed() {
            mayHaveJobs = true;
            serve();
        }

        @Override
        public boolean isWaiting() {
            return !waiters.isEmpty() && lookAt != 0;
        }

        private boolean isStirred() {
            return mayHaveJobs || (isMaxed && mayHavePlaces);
        }

        private void serve() {
            if (isTaking || waiters.isEmpty()) {
                return;
            }
            vertx.cancelTimer(timer);
            isTaking = true;
            mayHaveJobs = false;
            mayHavePlaces = false;
            Waiter first = waiters.getFirst();
            Future<JobLeases.Take> taken = first.ask().isGone().getAsBoolean()
                    ? Future.succeededFuture(new JobLeases.Take(List.of(), 0, false))
                    : key.leases().take(key.queue(), first.ask());
            taken.onComplete(this::took, this::fail);
        }

        private void took(JobLeases.Take take) {
            isTaking = false;
            isMaxed = take.isMaxed();
            if (take.jobs().isEmpty()) {
                lookAt = Deadline.now() + Math.min(take.lookInMillis(), EventFeeds.LOOK_AGAIN_MILLIS);
                goOn();
                return;
            }
            lookAt = 0;
            Waiter served = waiters.remove();
            closeIfEmpty();
            serve();
            served.jobs().complete(take.jobs());
        }

        private void fail(Throwable failure) {
            List<Waiter> all = List.copyOf(waiters);
            waiters.clear();
            closeIfEmpty();
            all.forEach(waiter -> waiter.jobs().fail(failure));
        }

        /** Lets those go whose wait is over. The rest try again, or sleep. */
        private void goOn() {
            long now = Deadline.now();
            List<Waiter> leaving = new ArrayList<>();
            waiters.removeIf(
                    waiter -> (now >= waiter.until() || waiter.ask().isGone().getAsBoolean()) && leaving.add(waiter));
            if (waiters.isEmpty()) {
                closeIfEmpty();
            } else if (isStirred() || now >= lookAt) {
                serve();
            } else {
                long soonest = Math.min(lookAt, now + EventFeeds.GONE_CHECK_MILLIS);
                long wakeAt = waiters.stream().mapToLong(Waiter::until).reduce(soonest, Math::min);
                timer = vertx.setTimer(wakeAt - now, id -> goOn());
                feed.start();
            }
            leaving.forEach(waiter -> waiter.jobs().complete(List.of()));
        }

        private void closeIfEmpty() {
            if (waiters.isEmpty()) {
                lines.remove(key);
                feed.remove(EventFeeds.ANY_JOB, this);
            }
        }
    }
}
