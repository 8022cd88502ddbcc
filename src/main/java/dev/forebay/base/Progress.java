package dev.forebay.base;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How many jobs a call that is bounded in time has changed, and whether to repeat it. */
public record Progress(long changed, boolean more) {
    private static final long LONGEST_MILLIS = 5000;

    /** {@code next} is where to go on, or null at the end. */
    public record Step<C>(long changed, @Nullable C next) {}

    /** Takes steps until the last, or until the time is up. */
    public static <C> Future<Progress> of(C first, Function<C, Future<Step<C>>> step) {
        Promise<Progress> done = Promise.promise();
        go(first, step, 0, Deadline.now() + LONGEST_MILLIS, done);
        return done.future();
    }

    private static <C> void go(
            C cursor, Function<C, Future<Step<C>>> step, long before, long stopAt, Promise<Progress> done) {
        step.apply(cursor).onFailure(done::fail).onSuccess(taken -> {
            C next = taken.next();
            if (next == null || Deadline.now() > stopAt) {
                done.complete(new Progress(before + taken.changed(), next != null));
            } else {
                go(next, step, before + taken.changed(), stopAt, done);
            }
        });
    }
}
