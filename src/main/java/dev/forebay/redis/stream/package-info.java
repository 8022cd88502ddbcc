/** The queue type {@code stream}: Redis Streams, with consumer groups. */
@NullMarked
package dev.forebay.redis.stream;

import org.jspecify.annotations.NullMarked;
