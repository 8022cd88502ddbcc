package dev.forebay.history.store;

import org.jspecify.annotations.Nullable;

/**
 * A job of an event that is being erased.
 *
 * @param arrivedAt epoch milliseconds
 * @param timestamp null if no other job can have its id
 * @param wentToRedis whether it is known to have gone straight into its queue, under that id
 */
public record DoomedJob(
        String queue, String id, long arrivedAt, @Nullable Long timestamp, boolean wentToRedis) {}
