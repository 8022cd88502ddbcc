package dev.forebay.redis;

import dev.forebay.base.Labelled;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a worker or a consumer says of some of its leases.
 *
 * @param value as JSON, the result of an ack or the progress of an extension; empty for none
 * @param text the error of a failure, and otherwise a line for the job's log; empty for none
 * @param delay before the job is ready again; null for its backoff, or after a release for none
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
public record Settlement(
        List<String> receipts,
        Action action,
        byte[] value,
        String text,
        @Nullable Duration delay) {
    /** Of one call. */
    public static final int MOST_RECEIPTS = 1000;

    public static final byte[] NO_VALUE = {};

    /** Only a push can say the last two. */
    public enum Action implements Labelled {
        ACK,
        NACK,
        GIVE_UP,
        EXTEND,
        /** Nobody has worked on the job, so it loses nothing. */
        RELEASE,
        /** Its worker has died. It counts as a lease that has run out. */
        STALL
    }

    public static Settlement of(List<String> receipts, Action action) {
        return new Settlement(receipts, action, NO_VALUE, "", null);
    }
}
