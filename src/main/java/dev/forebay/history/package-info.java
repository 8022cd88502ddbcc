/**
 * Remembers the events that have arrived.
 *
 * <p>A request only hands its events to a bounded buffer. They are redacted, packed and written behind its reply. Whatever
 * does not fit is counted as a gap, and each gateway notes once a second up to when it has written, so that its death
 * leaves a gap too. Requests that were turned away may be anyone's, so they have caps of their own.
 */
@NullMarked
package dev.forebay.history;

import org.jspecify.annotations.NullMarked;
