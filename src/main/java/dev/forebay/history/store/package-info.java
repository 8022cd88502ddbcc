/**
 * History's tables in Postgres, and the values that they hold. Each store lives on one event loop, and its calls have
 * deadlines and fail with an {@code OutboxFailure}.
 */
@NullMarked
package dev.forebay.history.store;

import org.jspecify.annotations.NullMarked;
