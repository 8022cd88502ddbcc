package dev.forebay.history.store;

import dev.forebay.base.Labelled;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Events that history lacks. Times are epoch milliseconds.
 *
 * @param source null if it may be any
 * @param count null if it is unknown
 */
public record Gap(
        UUID id,
        @Nullable String source,
        Cause cause,
        long since,
        @Nullable Long until,
        @Nullable Long count) {
    public enum Cause implements Labelled {
        BUFFER_FULL,
        INTERNAL_ERROR,
        GATEWAY_SILENT,
        REFUSALS_CAPPED,
        REFUSALS_EVICTED;

        public boolean isOfRefusals() {
            return this == REFUSALS_CAPPED || this == REFUSALS_EVICTED;
        }
    }
}
