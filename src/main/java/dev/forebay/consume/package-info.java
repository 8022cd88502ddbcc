/**
 * Lets consumers wait for a stream's events.
 *
 * <p>A lease is an entry in Redis's pending list. Its receipt names the entry and how often it has been delivered, so a
 * consumer whose event has been reclaimed can no longer settle it. A failed event is acknowledged in its stream and copied
 * to keys of its group's own, in one script: it then delays neither retention nor any other group.
 */
@NullMarked
package dev.forebay.consume;

import org.jspecify.annotations.NullMarked;
