/** A connection to one server, on which every call has a deadline. */
@NullMarked
package dev.forebay.redis.client;

import org.jspecify.annotations.NullMarked;
