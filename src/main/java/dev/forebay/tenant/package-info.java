/**
 * The tenants of sources, which operators add while the gateways run.
 *
 * <p>Postgres has them, with their secrets encrypted ({@code Keyring}). Each gateway keeps a copy of that table
 * ({@code Directory}), and decrypts a tenant's secrets for each request. So the copy does not depend on the
 * configuration, and a reload of the keys or of a provider applies to all tenants at once.
 *
 * <p>The {@code Follower} keeps the copy current from a log of changes, whose revisions commit in order. It reads the
 * whole table, a page at a time, at the start and whenever the log no longer has the last change that it saw: after a
 * failover, a restore or an hour's absence.
 *
 * <p>A name that the copy lacks proves nothing, since another gateway may just have added it. It is unknown only once a
 * reading that began after the question has ended, and all who ask meanwhile share that reading.
 */
@NullMarked
package dev.forebay.tenant;

import org.jspecify.annotations.NullMarked;
