package dev.forebay.webhook;

import org.jspecify.annotations.Nullable;

/**
 * What a sender says about an event. Whatever it leaves out is null.
 *
 * @param dedupKey the same for each delivery of the event, and for no other
 * @param occurredAt epoch milliseconds
 * @param body JSON; null if the request's body is neither that nor a form
 */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and too large to copy.
public record Event(
        @Nullable String id,
        @Nullable String dedupKey,
        @Nullable String type,
        @Nullable Long occurredAt,
        byte @Nullable [] body) {}
