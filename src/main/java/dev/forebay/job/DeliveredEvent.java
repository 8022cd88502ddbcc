package dev.forebay.job;

import org.jspecify.annotations.Nullable;

/**
 * An event of a stream, as one consumer group has it.
 *
 * @param data valid JSON in UTF-8
 * @param attempts how often the group has had it, this time included
 * @param handle a lease's receipt, or a dead letter's entry id
 * @param error why it is a dead letter
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
public record DeliveredEvent(
        String id,
        String name,
        byte[] data,
        long timestamp,
        int priority,
        long attempts,
        String handle,
        @Nullable String error) {}
