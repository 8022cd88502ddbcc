package dev.forebay.outbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Which rows an operator means. A null matches any row. */
public record RowFilter(
        @Nullable String queue,
        @Nullable RowState state,
        @Nullable String id,
        @Nullable String name,
        @Nullable String reason,
        @Nullable Instant arrivedBefore) {
    public static final RowFilter ALL = new RowFilter(null, null, null, null, null, null);
}
