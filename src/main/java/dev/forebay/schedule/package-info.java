/** BullMQ's job schedulers: when each is next due, and their keys in Redis. */
@NullMarked
package dev.forebay.schedule;

import org.jspecify.annotations.NullMarked;
