package dev.forebay.redis.client;

import dev.forebay.base.Deadline;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Makes a link's connection, however soon its callers give up. A slow attempt looks the same as one whose packets are
 * lost, so while somebody waits, further attempts start beside it, and the first to succeed wins.
 */
final class Connector {
    private static final long OVERTAKE_MILLIS = 500;
    private static final int MOST_ATTEMPTS = 4;

    /** Only closing the whole client fails the commands that are still pending. */
    record Session(Redis client, RedisConnection connection) {}

    private final Vertx vertx;
    private final Endpoint endpoint;
    private final Consumer<Session> onConnected;
    private final Consumer<RedisFault> onRefused;
    private final Set<Promise<Session>> waiters = new LinkedHashSet<>();

    /** Oldest first. */
    private final List<Future<Redis>> attempts = new ArrayList<>();

    private long overtakeTimer = -1;
    private boolean mayOvertake;

    /** Each consumer is told before the waiters. A failure that nobody waits for is stale, and goes untold. */
    Connector(Vertx vertx, Endpoint endpoint, Consumer<Session> onConnected, Consumer<RedisFault> onRefused) {
        this.vertx = vertx;
        this.endpoint = endpoint;
        this.onConnected = onConnected;
        this.onRefused = onRefused;
    }

    void await(Promise<Session> waiter) {
        waiters.add(waiter);
        if (attempts.isEmpty() || mayOvertake) {
            attempt();
        }
    }

    /** Gives whether it was still waiting. Its promise is then never completed. */
    boolean leave(Promise<Session> waiter) {
        return waiters.remove(waiter);
    }

    void cancel(Throwable cause) {
        finish().forEach(waiter -> waiter.fail(cause));
    }

    private void attempt() {
        if (attempts.size() == MOST_ATTEMPTS) {
            // The oldest keeps its whole deadline, which a distant server may need.
            attempts.remove(1).onSuccess(Redis::close);
        }
        mayOvertake = false;
        vertx.cancelTimer(overtakeTimer);
        overtakeTimer = vertx.setTimer(OVERTAKE_MILLIS, id -> overtake());
        Future<Redis> client = Future.succeededFuture(vertx).compose(endpoint::newClient);
        attempts.add(client);
        Future<Session> opened =
                client.compose(redis -> redis.connect().map(connection -> new Session(redis, connection)));
        Deadline.within(vertx, Endpoint.CONNECT_MILLIS, opened)
                .onComplete(session -> succeeded(client, session), failure -> failed(client, failure));
    }

    private void overtake() {
        mayOvertake = true;
        if (!waiters.isEmpty()) {
            attempt();
        }
    }

    private void succeeded(Future<Redis> attempt, Session session) {
        if (!attempts.remove(attempt)) {
            session.client().close();
            return;
        }
        List<Promise<Session>> waited = finish();
        onConnected.accept(session);
        waited.forEach(waiter -> waiter.complete(session));
    }

    private void failed(Future<Redis> attempt, Throwable cause) {
        attempt.onSuccess(Redis::close);
        if (attempts.remove(attempt) && attempts.isEmpty()) {
            List<Promise<Session>> waited = finish();
            if (!waited.isEmpty()) {
                onRefused.accept(RedisFault.of(cause));
            }
            waited.forEach(waiter -> waiter.fail(cause));
        }
    }

    /** Leaves nothing under way, since a waiter that is told may call again at once. */
    private List<Promise<Session>> finish() {
        vertx.cancelTimer(overtakeTimer);
        List<Future<Redis>> abandoned = List.copyOf(attempts);
        List<Promise<Session>> waited = List.copyOf(waiters);
        attempts.clear();
        waiters.clear();
        abandoned.forEach(client -> client.onSuccess(Redis::close));
        return waited;
    }
}
