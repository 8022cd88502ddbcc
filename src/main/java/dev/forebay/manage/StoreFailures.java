package dev.forebay.manage;

import dev.forebay.job.OutcomeUnknown;
import io.vertx.core.Future;

/** Turns a store's failure into words for the caller. */
final class StoreFailures {
    static final String NO_REDIS = "Redis, which may hold the job, did not answer";

    private StoreFailures() {}

    static <T> Future<T> ofJobInRedis(Future<T> call) {
        return call.recover(failure -> OutcomeUnknown.because(NO_REDIS));
    }

    static <T> Future<T> ofJobInOutbox(Future<T> call) {
        return call.recover(failure -> OutcomeUnknown.because("The outbox, which may hold the job, did not answer"));
    }

    static <T> Future<T> ofRedis(Future<T> call) {
        return call.recover(failure -> OutcomeUnknown.because("Redis did not answer"));
    }

    static <T> Future<T> ofOutbox(Future<T> call) {
        return call.recover(failure -> OutcomeUnknown.because("The outbox did not answer"));
    }
}
