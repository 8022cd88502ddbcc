package dev.forebay.routing;

import dev.forebay.body.Body;
import dev.forebay.config.RouteConfig;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.JobOptions;
import org.jspecify.annotations.Nullable;

/**
 * An event as a client has published it.
 *
 * @param requestKey the request's {@code Idempotency-Key}
 * @param index its place in the request
 */
@SuppressWarnings("ArrayRecordComponent") // The data is never changed, and too large to copy.
public record TopicEvent(
        String topic,
        String client,
        @Nullable String requestKey,
        int index,
        @Nullable String id,
        String name,
        byte[] data,
        JobOptions options) {
    public RoutedEvent arrivingAt(long now) {
        return new RoutedEvent(
                new ExpressionInput(Body.of(data), name), name, data, options, now, now, route -> keyFor(route, now));
    }

    private @Nullable IdempotencyKey keyFor(RouteConfig route, long now) {
        long until = now + route.queue().config().idempotencyWindow().toMillis();
        if (id != null) {
            return IdempotencyKey.of(until, "event", client, topic, route.id(), id);
        }
        return requestKey == null
                ? null
                : IdempotencyKey.of(until, "request", client, topic, route.id(), requestKey, Integer.toString(index));
    }
}
