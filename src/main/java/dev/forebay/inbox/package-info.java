/**
 * Moves the jobs that other programs add to a queue's inbox on to that queue, or to one of its splits.
 *
 * <p>One script takes a job out of the inbox and adds it, so a job is always in exactly one of the two. No gateway
 * holds a job or a lock, and all of them move jobs side by side. While the queue has splits, the script first shows
 * the gateway the next jobs, and moves them once it is told where.
 */
@NullMarked
package dev.forebay.inbox;

import org.jspecify.annotations.NullMarked;
