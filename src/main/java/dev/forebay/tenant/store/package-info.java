/** The tenants' tables in Postgres. A store lives on one event loop, and its calls have deadlines and fail with an {@code OutboxFailure}. */
@NullMarked
package dev.forebay.tenant.store;

import org.jspecify.annotations.NullMarked;
