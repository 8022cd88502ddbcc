/**
 * Keeps the record of who changed what.
 *
 * <p>A change and its record are in different transactions, and often in different stores. So the record is written after
 * the change and before its reply, and a change that takes long is recorded as unfinished while it runs. No change waits
 * for a store that is down or behind: its record is in the log at once, and waits on the spare disk or in memory.
 */
@NullMarked
package dev.forebay.audit;

import org.jspecify.annotations.NullMarked;
