/** The queue type {@code pubsub}: a channel, which stores nothing. */
@NullMarked
package dev.forebay.redis.pubsub;

import org.jspecify.annotations.NullMarked;
