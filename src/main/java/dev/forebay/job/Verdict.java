package dev.forebay.job;

import dev.forebay.base.Labelled;
import java.util.List;
import java.util.function.Function;

/** What became of a request, or of one of its events. */
public enum Verdict implements Labelled {
    /** It made a job that is new. */
    ACCEPTED,
    /** All its jobs were repeats. */
    DUPLICATE,
    /** It made no job: no route took it, or it was a handshake. */
    UNMATCHED,
    /** With a status of 4xx. */
    REFUSED,
    /** With a status of 5xx. */
    FAILED;

    public static Verdict ofRefusal(int status) {
        return status < 500 ? REFUSED : FAILED;
    }

    /** Judges by the results of its jobs. */
    public static <T> Verdict of(List<T> results, Function<T, Status> statusOf) {
        Verdict verdict = UNMATCHED;
        for (T result : results) {
            Status status = statusOf.apply(result);
            if (status == Status.FAILED) {
                return FAILED;
            }
            if (status != Status.UNMATCHED && verdict != ACCEPTED) {
                verdict = status == Status.DUPLICATE ? DUPLICATE : ACCEPTED;
            }
        }
        return verdict;
    }
}
