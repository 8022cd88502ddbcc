/**
 * Makes the gateway one more BullMQ worker, on behalf of workers over HTTP and of pushes, and lets callers wait for results.
 *
 * <p>A lease is BullMQ's own lock, and its receipt is the lock's token and the job's id. So the gateway keeps nothing:
 * any gateway can settle it, and one that dies leaves a stalled job, as a stock worker does.
 *
 * <p>Whoever waits is woken by the queue's stream of events. Reading that takes nothing from other readers, whereas
 * popping the marker would keep a stock worker asleep. An event only says when to look: the keys decide.
 */
@NullMarked
package dev.forebay.worker;

import org.jspecify.annotations.NullMarked;
