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
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Lets callers wait for a job to finish. The result of one that has been removed is read from its event. */
public final class Results {
    private static final Script LAST_EVENT = Script.of("bullmq/last-event");
    private static final long CLOCK_ERROR_MILLIS = 20;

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
     *
     * @param arrivedAt when the job that is meant arrived, or 0 for whichever has the id
     */
    public Future<Optional<FoundJob>> await(
            Queue queue,
            String id,
            long arrivedAt,
            Supplier<Future<Optional<FoundJob>>> lookup,
            Duration wait,
            BooleanSupplier isGone) {
        boolean hasPlace = places.tryAcquire();
        long until = Deadline.now() + (hasPlace ? wait.toMillis() : 0);
        return new Watch(queue, id, arrivedAt, lookup, until, isGone)
                .begin()
                .andThen(over -> places.release(hasPlace ? 1 : 0));
    }

    /** The lookup for a job that is known to have reached Redis. */
    public Future<Optional<FoundJob>> findInRedis(Queue queue, String id) {
        return QueuedJobs.of(links, queue).find(id);
    }

    private Future<Optional<FoundJob>> lastEnding(Queue queue, String id, long arrivedAt) {
        long notBefore = arrivedAt + links.nodes().of(queue).assumedSkew() - CLOCK_ERROR_MILLIS;
        return links.run(queue, LAST_EVENT.with("id", id))
                .map(entry -> Optional.ofNullable(entry)
                        .map(JobEvent::of)
                        .filter(event -> event.at() >= notBefore)
                        .flatMap(JobEvent::asResult))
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
        private final long beganAt = System.currentTimeMillis();
        private Optional<FoundJob> heard = Optional.empty();
        private long arrivedAt;
        private boolean isLooking;
        private boolean isOutdated;
        private long lookAt;
        private long timer = -1;

        Watch(
                Queue queue,
                String id,
                long arrivedAt,
                Supplier<Future<Optional<FoundJob>>> lookup,
                long until,
                BooleanSupplier isGone) {
            this.queue = queue;
            this.id = id;
            this.arrivedAt = arrivedAt;
            this.lookup = lookup;
            this.until = until;
            this.isGone = isGone;
            this.feed = feeds.listen(queue, id, this);
        }

        Future<Optional<FoundJob>> begin() {
            // A look before the feed has started would have to be made again.
            lookAt = Deadline.now() + (isOver() || feed.start() ? 0 : EventFeeds.GONE_CHECK_MILLIS);
            goOn();
            return result.future().andThen(over -> feed.remove(id, this));
        }

        @Override
        public void hear(JobEvent event) {
            if (event.hasEnded() || event.name().equals("removed")) {
                heard = event.asResult();
                look();
            }
        }

        @Override
        public void mayHaveMissed() {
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
            lookup.get().transform(this::orEnding).onComplete(looked -> {
                isLooking = false;
                lookAt = Deadline.now() + EventFeeds.LOOK_AGAIN_MILLIS;
                if (isLast
                        || (looked.succeeded()
                                && looked.result().map(Watch::hasFinished).orElse(true))) {
                    result.handle(looked);
                } else {
                    goOn();
                }
            });
        }

        /** An older event may be that of an earlier job with the id, so it counts only if both stores lack the job. */
        private Future<Optional<FoundJob>> orEnding(AsyncResult<Optional<FoundJob>> found) {
            if (found.succeeded() && found.result().isPresent()) {
                // A producer may have given it a timestamp that is yet to come.
                arrivedAt = Math.max(arrivedAt, Math.min(found.result().get().timestamp(), beganAt));
                return Future.succeededFuture(found.result());
            } else if (heard.isPresent()) {
                return Future.succeededFuture(heard);
            }
            return found.succeeded() ? lastEnding(queue, id, arrivedAt) : Future.failedFuture(found.cause());
        }

        private static boolean hasFinished(FoundJob job) {
            return job.state().equals("completed") || job.state().equals("failed");
        }
    }
}
