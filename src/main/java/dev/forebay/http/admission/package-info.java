/**
 * Decides which requests go on, which wait and which are refused, so that more load never means less work done.
 *
 * <p>There are two {@link FairBudget}s. Memory counts all that a request holds. Turns count the work that is with the stores
 * at one moment, which is what a newcomer has to wait behind. A request's {@link Ticket} goes through these steps:
 *
 * <ol>
 *   <li>What has arrived of it is counted. It is refused if there is no room, since those bytes cannot wait elsewhere.
 *   <li>A large body waits, unread, until there is room for all of it.
 *   <li>The whole request waits, unparsed, for the most that it can {@link Cost}, and then for a turn.
 *   <li>From here on it waits for nothing but the stores, so requests cannot block each other in a circle.
 * </ol>
 */
@NullMarked
package dev.forebay.http.admission;

import org.jspecify.annotations.NullMarked;
