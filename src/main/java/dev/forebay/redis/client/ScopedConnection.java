package dev.forebay.redis.client;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection as one caller has it: it only sends, and only until that caller has its answer. */
record ScopedConnection(RedisConnection connection, Future<?> answer) implements RedisConnection {
    private static final RedisFault GIVEN_UP = new RedisFault(RedisLink.LATE, "the caller has given up");

    @Override
    public Future<Response> send(Request command) {
        return answer.isComplete() ? GIVEN_UP.asFailure() : connection.send(command);
    }

    @Override
    public Future<List<Response>> batch(List<Request> commands) {
        return answer.isComplete() ? GIVEN_UP.asFailure() : connection.batch(commands);
    }

    @Override
    public boolean pendingQueueFull() {
        return connection.pendingQueueFull();
    }

    @Override
    public RedisConnection exceptionHandler(@Nullable Handler<Throwable> handler) {
        throw ownedByTheLink();
    }

    @Override
    public RedisConnection handler(@Nullable Handler<Response> handler) {
        throw ownedByTheLink();
    }

    @Override
    public RedisConnection endHandler(@Nullable Handler<Void> handler) {
        throw ownedByTheLink();
    }

    @Override
    public RedisConnection pause() {
        throw ownedByTheLink();
    }

    @Override
    public RedisConnection resume() {
        throw ownedByTheLink();
    }

    @Override
    public RedisConnection fetch(long amount) {
        throw ownedByTheLink();
    }

    @Override
    public Future<Void> close() {
        throw ownedByTheLink();
    }

    private static UnsupportedOperationException ownedByTheLink() {
        return new UnsupportedOperationException("the connection belongs to its link");
    }
}
