/** Turns an event into jobs: filters, fan-out and splits. Expressions run off the event loops, in one pool. */
@NullMarked
package dev.forebay.routing;

import org.jspecify.annotations.NullMarked;
