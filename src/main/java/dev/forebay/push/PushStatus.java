package dev.forebay.push;

import dev.forebay.base.Labelled;
import org.jspecify.annotations.Nullable;

/**
 * One gateway's pushes of one queue. The counts are of requests since its start.
 *
 * @param endpoint without its path
 * @param fault why the endpoint or Redis cannot be used
 * @param latencySeconds a moving average of about the last 50; null before the first
 * @param lastError safe to show to anyone
 * @param failedInARow with no success in between
 */
public record PushStatus(
        String queue,
        String endpoint,
        State state,
        @Nullable String fault,
        int running,
        int concurrency,
        long completed,
        long failed,
        long throttled,
        long failedInARow,
        @Nullable Double latencySeconds,
        @Nullable String lastError,
        @Nullable Double lastErrorSecondsAgo) {
    public enum State implements Labelled {
        STARTING,
        PUSHING,
        /** The endpoint has asked for a pause. */
        THROTTLED,
        UNREACHABLE,
        WAITING_FOR_REDIS
    }
}
