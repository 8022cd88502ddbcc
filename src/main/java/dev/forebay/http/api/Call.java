package dev.forebay.http.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Affected;
import dev.forebay.base.Json;
import dev.forebay.base.Progress;
import dev.forebay.config.QueueTypes;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been admitted, and has no parameters or fields but those of its route.
 *
 * @param affected for the audit, what a change reaches beyond the queue and the id in its path
 */
public record Call(@Nullable Queue admittedTo, Query query, BodyFields body, JsonExchange exchange, Affected affected) {
    /** Only for a route that is about one queue. */
    public Queue queue() {
        return requireNonNull(admittedTo);
    }

    public Queue queueWith(Feature feature) {
        return require(feature, queue());
    }

    /** Gives the reply to a change of many jobs, and tells the audit which they were. */
    public ObjectNode report(Progress progress) {
        affected.add(progress);
        return Json.object().put("changed", progress.changed()).put("more", progress.more());
    }

    /** Throws a {@link Problem} if the configuration has no such queue. */
    public static Queue known(QueueRegistry queues, String name) {
        Queue queue = queues.find(name);
        if (queue == null) {
            throw new Problem(Problem.Code.UNKNOWN_QUEUE, "This gateway has no queue " + name);
        }
        return queue;
    }

    /** Throws a {@link Problem} if the queue's type lacks the feature. */
    public static Queue require(Feature feature, Queue queue) {
        if (!queue.has(feature)) {
            throw new Problem(Problem.Code.UNSUPPORTED, "This request is for " + QueueTypes.describe(feature));
        }
        return queue;
    }
}
