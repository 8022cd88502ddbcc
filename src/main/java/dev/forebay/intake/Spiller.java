package dev.forebay.intake;

import dev.forebay.outbox.OutboxWriter;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Decides when one event loop's inserts start, and which queues share them.
 *
 * <p>Large jobs, and queues whose rows the outbox has just refused, have a lane of their own, so that they delay no
 * others. An insert copies its jobs, so each lane bounds the bytes that it has in flight.
 */
final class Spiller {
    private static final int LARGE_JOB_BYTES = 128 << 10;
    private static final int SLOW_INSERTS = 2;

    /** A lane starts no insert while it has this much in flight. */
    private static final long LANE_BYTES = 2 * SharedInsert.MAX_BYTES;

    private static final long DISMISS_MILLIS = 20;

    private record Waiter(int firstBytes, long lateAt, Promise<Optional<SharedInsert>> served) {}

    private final Vertx vertx;
    private final Intakes shared;
    private final OutboxWriter outbox;
    private final Lane quick;
    private final Lane slow;
    private boolean isAboutToStart;
    private boolean isAboutToDismiss;

    Spiller(Vertx vertx, Intakes shared, OutboxWriter outbox) {
        this.vertx = vertx;
        this.shared = shared;
        this.outbox = outbox;
        this.quick = new Lane(outbox.concurrency(), LARGE_JOB_BYTES);
        this.slow = new Lane(SLOW_INSERTS, Integer.MAX_VALUE);
    }

    /** The longest that a job may wait before a write for it starts. */
    long patience(Queue queue) {
        return shared.storeTimeout(queue) - shared.insertTimeout / 4;
    }

    /**
     * Gives an insert with room for the arrival, to which the caller must add at once. It gives none if the outbox goes
     * down first, or the arrival's patience ends.
     */
    Future<Optional<SharedInsert>> nextInsert(Queue queue, Arrival first, boolean wasRefused) {
        Waiter waiter = new Waiter(first.job.size(), first.arrivedAt + patience(queue), Promise.promise());
        (wasRefused || waiter.firstBytes() > LARGE_JOB_BYTES ? slow : quick).add(waiter);
        startSoon();
        return waiter.served().future();
    }

    /** The other queues that this turn of the loop has given jobs get the time to join. */
    private void startSoon() {
        if (!isAboutToStart) {
            isAboutToStart = true;
            vertx.runOnContext(turn -> {
                isAboutToStart = false;
                start();
            });
        }
    }

    private void start() {
        // The slow lane goes first, since it can take only a few of the places.
        slow.start();
        quick.start();
        if (!isAboutToDismiss && !(slow.waiters.isEmpty() && quick.waiters.isEmpty())) {
            isAboutToDismiss = true;
            vertx.setTimer(DISMISS_MILLIS, id -> {
                isAboutToDismiss = false;
                slow.dismissHopeless();
                quick.dismissHopeless();
                start();
            });
        }
    }

    private final class Lane {
        private final Deque<Waiter> waiters = new ArrayDeque<>();
        private final int maxInserts;
        private final int largestJob;
        private int inserts;
        private long bytes;
        private long lastBegan;
        private long lastTook;
        private boolean isGathering;
        private long gathering = -1;

        Lane(int maxInserts, int largestJob) {
            this.maxInserts = maxInserts;
            this.largestJob = largestJob;
        }

        void add(Waiter waiter) {
            if (waiters.isEmpty() && inserts > 0) {
                gather();
            }
            waiters.add(waiter);
        }

        void start() {
            while (!waiters.isEmpty() && mayStart()) {
                SharedInsert insert = new SharedInsert(vertx, shared, largestJob);
                while (!waiters.isEmpty() && insert.hasRoomFor(waiters.element().firstBytes())) {
                    waiters.remove().served().complete(Optional.of(insert));
                }
                if (!insert.isEmpty()) {
                    send(insert);
                }
            }
        }

        void dismissHopeless() {
            long now = shared.now();
            boolean isUp = shared.outboxHealth.isUp();
            List<Waiter> all = List.copyOf(waiters);
            waiters.clear();
            for (Waiter waiter : all) {
                if (isUp && now <= waiter.lateAt()) {
                    waiters.add(waiter);
                } else {
                    waiter.served().complete(Optional.empty());
                }
            }
        }

        private boolean mayStart() {
            boolean hasPlace = inserts < maxInserts && quick.inserts + slow.inserts < outbox.concurrency();
            return hasPlace && bytes < LANE_BYTES && (inserts == 0 || !isGathering);
        }

        private void send(SharedInsert insert) {
            long began = shared.now();
            inserts++;
            bytes += insert.bytes();
            lastBegan = began;
            insert.send(outbox).onComplete(ended -> {
                inserts--;
                bytes -= insert.bytes();
                lastTook = shared.now() - began;
                startSoon();
            });
        }

        /**
         * Jobs come in bursts, and each insert costs a commit, so the first waits a moment for the rest. That also spreads
         * the inserts over a round trip: if they all left together, later jobs would wait for most of one.
         */
        private void gather() {
            isGathering = true;
            vertx.cancelTimer(gathering);
            gathering = vertx.setTimer(Math.max(1, lastBegan + lastTook / outbox.concurrency() - shared.now()), id -> {
                isGathering = false;
                Spiller.this.start();
            });
        }
    }
}
