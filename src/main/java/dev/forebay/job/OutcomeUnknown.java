package dev.forebay.job;

import io.vertx.core.Future;

/** The stores cannot say yet. The message is fit for the caller. */
public final class OutcomeUnknown extends RuntimeException {
    public OutcomeUnknown(String message) {
        super(message, null, false, false);
    }

    public static <T> Future<T> because(String why) {
        return Future.failedFuture(new OutcomeUnknown(why));
    }
}
