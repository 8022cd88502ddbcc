/** Finds the primary among the hosts, and pools the connections to it. */
@NullMarked
package dev.forebay.outbox.postgres.connection;

import org.jspecify.annotations.NullMarked;
