/** The outbox in Postgres. Every call but a migration is one statement from {@code outbox/sql}, so a frozen gateway leaves no transaction open. */
@NullMarked
package dev.forebay.outbox.postgres;

import org.jspecify.annotations.NullMarked;
