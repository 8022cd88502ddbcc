/**
 * Looks up, lists and changes jobs. A job only ever moves from the outbox to Redis, so asking for one in that order cannot
 * miss it. Where a store's answer is lacking and could change the result, a future fails with {@code OutcomeUnknown}.
 */
@NullMarked
package dev.forebay.manage;

import org.jspecify.annotations.NullMarked;
