package dev.forebay.history.store;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An event that is yet to be stored.
 *
 * @param refusedAt for a request that anyone may have sent, its source, or an empty name if that is unknown. With
 *     tenants, a slash and the share that it counts against follow
 */
public record NewEvent(
        Summary summary,
        Content content,
        Duration keep,
        @Nullable String refusedAt) {}
