package dev.forebay.push;

import org.jspecify.annotations.Nullable;

/** What has come of one request to the endpoint. */
sealed interface Answer {
    /**
     * The endpoint has answered in full.
     *
     * @param body cut at {@link EndpointClient#MOST_REPLY_BYTES}
     * @param retryAfter the header, if there is one
     */
    @SuppressWarnings("ArrayRecordComponent") // It is only passed on.
    record Reply(
            int status,
            byte[] body,
            boolean isCut,
            @Nullable String retryAfter) implements Answer {}

    /** There is no connection, so nothing has been sent. */
    record Unreachable(String cause) implements Answer {}

    /** The connection has ended without a whole reply. The cause can quote what came. */
    record Broken(String cause) implements Answer {}

    record TimedOut() implements Answer {}
}
