package dev.forebay.routing;

import dev.forebay.config.RouteConfig;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.JobOptions;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An event on its way to the routes, which may change its name and data.
 *
 * @param options the producer's own
 * @param arrivedAt epoch milliseconds, as is {@code occurredAt}
 * @param keyOf gives the idempotency key for a route, or null if a repeat cannot be recognised
 */
@SuppressWarnings("ArrayRecordComponent") // The data is never changed, and too large to copy.
public record RoutedEvent(
        ExpressionInput input,
        String name,
        byte[] data,
        JobOptions options,
        long arrivedAt,
        long occurredAt,
        Function<RouteConfig, @Nullable IdempotencyKey> keyOf) {}
