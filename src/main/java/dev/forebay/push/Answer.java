package dev.forebay.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.redis.Settlement;
import org.jspecify.annotations.Nullable;

/** What has come of one request to the endpoint. */
public sealed interface Answer {
    int QUOTED_BYTES = 1000;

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
            @Nullable String retryAfter) implements Answer {
        public boolean isSuccess() {
            return status / 100 == 2;
        }

        /** The body as JSON, for a job's result. Empty if there is none, or it is cut. */
        public byte[] result() {
            return isCut || body.length == 0
                    ? Settlement.NO_VALUE
                    : Json.valueOrString(Json.withoutByteOrderMark(body));
        }

        /** A colon and the body's start, for a job's error. Empty if the body is. */
        public String quote() {
            String start = new String(body, 0, Math.min(body.length, QUOTED_BYTES), UTF_8).strip();
            return start.isEmpty() ? "" : ": " + Texts.mend(start, QUOTED_BYTES);
        }
    }

    /** There is no connection, so nothing has been sent. */
    record Unreachable(String cause) implements Answer {}

    /** The connection has ended without a whole reply. The cause can quote what came. */
    record Broken(String cause) implements Answer {}

    record TimedOut() implements Answer {}
}
