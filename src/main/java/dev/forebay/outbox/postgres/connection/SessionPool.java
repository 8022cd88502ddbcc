package dev.forebay.outbox.postgres.connection;

import dev.forebay.base.Deadline;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's sessions. The client's own pool cannot turn down a new connection or drop a single one, and it ties
 * a caller to the handshake that it set off. Here connecting goes on apart, and a caller takes the first free session.
 */
final class SessionPool {
    private static final int MAX_WAITING = 10_000;
    private static final long TICK_MILLIS = 500;
    private static final long IDLE_MILLIS = 45_000;

    /** An attempt this old may be stuck on a server that has gone, so another starts beside it. */
    private static final long OVERLAP_MILLIS = 2000;

    private final Vertx vertx;
    private final Connector connector;
    private final int size;
    private final long timeout;
    private final long lifetime;
    private final List<Session> members = new ArrayList<>();
    private final List<Session> idle = new ArrayList<>();
    private final Set<Promise<Session>> waiting = new LinkedHashSet<>();
    private @Nullable Throwable lastFailure;
    private long attempts;
    private long nextAttemptAt = Long.MIN_VALUE;
    private int least;
    private boolean ticking;

    SessionPool(Vertx vertx, Connector connector, int size, long timeout, long lifetime) {
        this.vertx = vertx;
        this.connector = connector;
        this.size = size;
        this.timeout = timeout;
        this.lifetime = lifetime;
    }

    void keepOneOpen() {
        least = 1;
        grow();
    }

    Future<Session> acquire(long patience) {
        if (!idle.isEmpty()) {
            // Takes the one used last, so that those which a burst opened fall idle.
            Session session = Collections.max(idle, Comparator.comparingLong(free -> free.usedAt));
            idle.remove(session);
            return Future.succeededFuture(session);
        }
        if (waiting.size() >= MAX_WAITING) {
            return Future.failedFuture(new RejectedExecutionException("too many calls wait for a connection"));
        }
        Promise<Session> waiter = Promise.promise();
        long timer = vertx.setTimer(Math.max(1, patience), id -> {
            waiting.remove(waiter);
            String why = lastFailure == null ? "" : "; before that, " + Failures.describe(lastFailure);
            waiter.tryFail(new TimeoutException("no connection in " + patience + " ms" + why));
        });
        waiting.add(waiter);
        grow();
        return waiter.future().andThen(served -> vertx.cancelTimer(timer));
    }

    void release(Session session) {
        session.usedAt = Deadline.now();
        offer(session);
    }

    /** The session's server is gone or demoted, so the others are dropped too, each as its call ends. */
    void abandon(Session session) {
        session.close();
        // One that is no member has been dropped before, and says nothing about those opened since.
        if (members.contains(session)) {
            List.copyOf(members).forEach(this::drop);
            grow();
        }
    }

    private void offer(Session session) {
        if (!members.contains(session)) {
            session.close();
        } else if (waiting.isEmpty()) {
            idle.add(session);
        } else {
            Promise<Session> first = waiting.iterator().next();
            waiting.remove(first);
            first.complete(session);
        }
    }

    private void drop(Session session) {
        members.remove(session);
        if (idle.remove(session)) {
            session.close();
        }
    }

    private void grow() {
        if (!ticking) {
            ticking = true;
            vertx.setPeriodic(TICK_MILLIS, id -> tend());
        }
        boolean wanted = members.size() < (waiting.isEmpty() ? least : size)
                || outlived().isPresent();
        if (wanted && Deadline.now() >= nextAttemptAt) {
            nextAttemptAt = Deadline.now() + OVERLAP_MILLIS;
            long attempt = ++attempts;
            connector.connect().onComplete(this::admit, cause -> failed(attempt, cause));
        }
    }

    private void admit(Session session) {
        nextAttemptAt = Long.MIN_VALUE;
        lastFailure = null;
        // An old session serves until its successor is here, so that no caller waits for the change.
        outlived().ifPresent(this::drop);
        if (members.size() < size) {
            members.add(session);
            session.connection().closeHandler(closed -> lost(session));
        }
        offer(session);
        grow();
    }

    private void lost(Session session) {
        drop(session);
        session.close();
        if (!waiting.isEmpty()) {
            grow();
        }
    }

    private void failed(long attempt, Throwable cause) {
        lastFailure = cause;
        if (attempt == attempts) {
            nextAttemptAt = Long.MIN_VALUE;
            // While a session is left, as on a server that has no room for more, the callers share it.
            if (members.isEmpty()) {
                List<Promise<Session>> refused = List.copyOf(waiting);
                waiting.clear();
                refused.forEach(waiter -> waiter.fail(cause));
            }
        }
    }

    private Optional<Session> outlived() {
        long now = Deadline.now();
        return members.stream()
                .filter(session -> now - session.openedAt > lifetime)
                .findFirst();
    }

    /** A pool that only reads would otherwise never learn that its server has been demoted. */
    private void tend() {
        long now = Deadline.now();
        for (Session session : List.copyOf(idle)) {
            if (now - session.usedAt > IDLE_MILLIS && members.size() > least) {
                drop(session);
            } else if (session.isCheckDue(now) && idle.remove(session)) {
                Deadline.within(vertx, timeout, session.checkWritable())
                        .onComplete(writable -> offer(session), unfit -> abandon(session));
            }
        }
        grow();
    }
}
