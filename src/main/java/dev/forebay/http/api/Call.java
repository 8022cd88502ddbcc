package dev.forebay.http.api;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.QueueTypes;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import org.jspecify.annotations.Nullable;

/** A request that has been admitted, and has no parameters or fields but those of its route. */
public record Call(@Nullable Queue admittedTo, Query query, BodyFields body, JsonExchange exchange) {
    /** Only for a route that is about one queue. */
    public Queue queue() {
        return requireNonNull(admittedTo);
    }

    public Queue queueWith(Feature feature) {
        return require(feature, queue());
    }

    /** Throws a {@link Problem} if the queue's type lacks the feature. */
    public static Queue require(Feature feature, Queue queue) {
        if (!queue.has(feature)) {
            throw new Problem(Problem.Code.UNSUPPORTED, "This request is for " + QueueTypes.describe(feature));
        }
        return queue;
    }
}
