package dev.forebay.worker;

import dev.forebay.base.Deadline;
import dev.forebay.job.FoundJob;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets callers wait for a job to finish. The result of one that has been removed is read from its event. */
public final class Results {
    private static final Script JOB_EVENTS = Script.of("bullmq/job-events");
    private static final int MOST_HEARD = 8;

    private final Vertx vertx;
    private final RedisLinks links;
    private final EventFeeds feeds;
    private final Semaphore places;

    Results(Vertx vertx, RedisLinks links, EventFeeds feeds, Semaphore places) {
        this.vertx = vertx;
        this.links = links;
        this.feeds = feeds;
        this.places = places;
    }

    /**
     * Gives the job once it has finished, or as it is when the time is up, the caller {@code isGone}, or too many wait. It
     * is empty as soon as the job is nowhere, and fails only if the last lookup does.
     */
    public Future<Optional<FoundJob>> await(
            Queue queue,
            String id,
            AwaitedJob awaited,
            Supplier<Future<Optional<FoundJob>>> lookup,
            Duration wait,
            BooleanSupplier isGone) {
        boolean hasPlace = places.tryAcquire();
        long until = Deadline.now() + (hasPlace ? wait.toMillis() : 0);
        return new Watch(queue, id, awaited, lookup, until, isGone)
                .begin()
                .andThen(over -> places.release(hasPlace ? 1 : 0));
    }

    /** The lookup for a job that is known to have reached Redis. */
    public Future<Optional<FoundJob>> findInRedis(Queue queue, String id) {
        return QueuedJobs.of(links, queue).find(id);
    }

    /** Gives the oldest first. */
    private Future<List<JobEvent>> readEvents(Queue queue, String id, @Nullable String after) {
        return links.run(queue, JOB_EVENTS.with("id", id).with("after", after))
                .map(entries -> {
                    List<JobEvent> events = new ArrayList<>();
                    entries.forEach(entry -> events.add(JobEvent.of(entry)));
                    Collections.reverse(events);
                    return events;
                })
                .recover(failure -> OutcomeUnknown.because("Redis, which may have the job's result, did not answer"));
    }

    private final class Watch implements EventFeeds.Listener {
        private final Queue queue;
        private final String id;
        private final Supplier<Future<Optional<FoundJob>>> lookup;
        private final long until;
        private final BooleanSupplier isGone;
        private final EventFeeds.Feed feed;
        private final Promise<Optional<FoundJob>> result = Promise.promise();
        private final AwaitedJob awaited;
        private final List<JobEvent> heard = new ArrayList<>();
        private boolean hasHeardAll;
        private boolean isLooking;
        private boolean isOutdated;
        private long lookAt;
        private long timer = -1;

        Watch(
                Queue queue,
                String id,
                AwaitedJob awaited,
                Supplier<Future<Optional<FoundJob>>> lookup,
                long until,
                BooleanSupplier isGone) {
            this.queue = queue;
            this.id = id;
            this.awaited = awaited;
            this.lookup = lookup;
            this.until = until;
            this.isGone = isGone;
            this.feed = feeds.listen(queue, id, this);
        }

        Future<Optional<FoundJob>> begin() {
            look();
            return result.future().andThen(over -> feed.remove(id, this));
        }

        @Override
        public void hear(JobEvent event) {
            if (event.beginsOrEndsJob()) {
                if (heard.size() < MOST_HEARD) {
                    heard.add(event);
                }
                look();
            }
        }

        @Override
        public void mayHaveMissed() {
            hasHeardAll = false;
            look();
        }

        @Override
        public boolean isWaiting() {
            return true;
        }

        private boolean isOver() {
            return Deadline.now() >= until || isGone.getAsBoolean();
        }

        private void goOn() {
            long now = Deadline.now();
            if (isOutdated || now >= lookAt || isOver()) {
                look();
            } else {
                long pause = Math.min(Math.min(lookAt, until) - now, EventFeeds.GONE_CHECK_MILLIS);
                timer = vertx.setTimer(Math.max(1, pause), expired -> goOn());
            }
        }

        private void look() {
            isOutdated = isLooking;
            if (isLooking || result.future().isComplete()) {
                return;
            }
            vertx.cancelTimer(timer);
            isLooking = true;
            boolean isLast = isOver();
            boolean isFed = !isLast && feed.start();
            lookup.get().transform(looked -> orEnding(looked, isFed)).onComplete(looked -> {
                isLooking = false;
                lookAt = Deadline.now() + EventFeeds.LOOK_AGAIN_MILLIS;
                if (isLast
                        || (looked.succeeded()
                                && looked.result().map(FoundJob::hasFinished).orElse(true))) {
                    result.handle(looked);
                } else {
                    goOn();
                }
            });
        }

        /** Gives what was found if that is the job, and else what the events say of it. */
        private Future<Optional<FoundJob>> orEnding(AsyncResult<Optional<FoundJob>> looked, boolean wasFed) {
            Optional<FoundJob> found = looked.succeeded() ? looked.result() : Optional.empty();
            if (found.isPresent() && awaited.is(found.get())) {
                awaited.saw(found.get());
                hasHeardAll = wasFed;
                return Future.succeededFuture(found);
            }
            long skew = links.nodes().of(queue).assumedSkew();
            Optional<FoundJob> told = hasHeardAll ? awaited.resultAmong(heard, skew) : Optional.empty();
            if (told.isPresent()) {
                return Future.succeededFuture(told);
            }
            return looked.failed()
                    ? Future.failedFuture(looked.cause())
                    : readEvents(queue, id, awaited.endsAfter(skew))
                            .map(events ->
                                    awaited.resultAmong(events, skew).or(() -> found.filter(awaited::mayBeHiddenBy)));
        }
    }
}
