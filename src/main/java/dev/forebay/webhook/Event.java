package dev.forebay.webhook;

import dev.forebay.body.Body;
import org.jspecify.annotations.Nullable;

/**
 * What a sender says about an event. Whatever it leaves out is null.
 *
 * @param name of its jobs
 * @param occurredAt epoch milliseconds
 */
public record Event(
        @Nullable String id,
        @Nullable Key key,
        @Nullable String type,
        @Nullable String name,
        @Nullable Long occurredAt,
        Body body) {
    /**
     * The same for each delivery of an event, and for no other.
     *
     * @param former what an earlier release made of the event, which is mostly the same
     */
    public record Key(String current, String former) {}

    /** One of which nothing is known but its body. */
    public static Event of(Body body) {
        return new Event(null, null, null, null, null, body);
    }

    Event withBody(Body other) {
        return new Event(id, key, type, name, occurredAt, other);
    }
}
