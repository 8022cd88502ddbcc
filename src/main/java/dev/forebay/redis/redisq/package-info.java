/** The queue type {@code redisq}: the keys that the workers of RedisQ read. */
@NullMarked
package dev.forebay.redis.redisq;

import org.jspecify.annotations.NullMarked;
