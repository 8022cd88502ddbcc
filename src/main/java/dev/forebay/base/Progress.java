package dev.forebay.base;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How many jobs a call that is bounded in time has changed, the ids of the first, and whether to repeat it. */
public record Progress(long changed, List<String> ids, boolean more) {
    private static final long LONGEST_MILLIS = 5000;

    /** {@code next} is where to go on, or null at the end. */
    public record Step<C>(List<String> ids, @Nullable C next) {}

    /** Takes steps until the last, or until the time is up. */
    public static <C> Future<Progress> of(C first, Function<C, Future<Step<C>>> step) {
        Promise<Progress> done = Promise.promise();
        go(first, step, new Progress(0, List.of(), true), Deadline.now() + LONGEST_MILLIS, done);
        return done.future();
    }

    private static <C> void go(
            C cursor, Function<C, Future<Step<C>>> step, Progress before, long stopAt, Promise<Progress> done) {
        step.apply(cursor).onFailure(done::fail).onSuccess(taken -> {
            C next = taken.next();
            List<String> ids = Stream.concat(before.ids.stream(), taken.ids().stream())
                    .limit(Affected.MOST_IDS)
                    .toList();
            Progress sofar = new Progress(before.changed + taken.ids().size(), ids, next != null);
            if (next == null || Deadline.now() > stopAt) {
                done.complete(sofar);
            } else {
                go(next, step, sofar, stopAt, done);
            }
        });
    }
}
