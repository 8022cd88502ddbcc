package dev.forebay.base;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.concurrent.TimeoutException;

/** Bounds the wait for a remote call, which neither store's client does by itself. */
public final class Deadline {
    private Deadline() {}

    /** Fails with a {@link TimeoutException} on the caller's event loop. The call itself may still take effect. */
    public static <T> Future<T> within(Vertx vertx, long millis, Future<T> call) {
        Promise<T> result = Promise.promise();
        long timer = vertx.setTimer(
                Math.max(1, millis), id -> result.tryFail(new TimeoutException("no reply in " + millis + " ms")));
        call.onComplete(done -> vertx.cancelTimer(timer)).onComplete(result::tryComplete, result::tryFail);
        return result.future();
    }

    /** Milliseconds on a clock that never steps. */
    public static long now() {
        return System.nanoTime() / 1_000_000;
    }
}
