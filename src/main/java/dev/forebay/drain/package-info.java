/**
 * Replays the outbox into Redis, on a verticle, connections and timers of its own. {@link Drain} polls for the
 * backlogs that have changed, {@link TurnScheduler} gives them turns, and in each turn a {@link QueueDrainer} moves at
 * most one batch.
 *
 * <p><b>Sleep.</b> A backlog that cannot move gets no turn until what it {@linkplain Wait waits for} is seen. One call
 * watches many: {@link Lookout} asks Redis, {@link Surveyor} asks the outbox, and {@link Witness} tells other gateways
 * which are held. Their answers only decide when a turn is taken. The turn checks everything again.
 *
 * <p><b>Slots.</b> Redis keeps each group's concurrency. Before a batch is chosen, {@link SlotFollower} tells the outbox
 * which groups are full, so that their rows are not sent in vain.
 *
 * <p><b>The invariant.</b> A batch's number and rows are committed before Redis sees them, a backlog has one open batch
 * at most, and only Redis's answer for that number closes it. Redis runs a number once. So a turn can break off
 * anywhere, and any gateway can take the next. The backlog's lock only saves work.
 *
 * <p><b>The states.</b> While Redis is down, a turn only expires rows. Otherwise it acts on the first of these states
 * that applies. {@link Turn} names the ways in which it can end.
 *
 * <ol>
 *   <li>{@code LOCKED}: leave the backlog to the gateway that has its lock.
 *   <li>{@code BATCH_OPEN}: settle the batch that a turn left open, by sending its number without the data.
 *   <li>{@code HOUSEKEEPING}: settle rows in doubt, or else expire rows. If there are neither, go on down this list.
 *   <li>{@code PAUSED}: wait for an operator to resume, or until the backlog is known to be the queue's own.
 *   <li>{@code SHORT_OF_MEMORY}: send a few rows into Redis's headroom, if the workers have nothing left to do.
 *   <li>{@code LIMITED}: send as many rows as fit below the queue's waiting limit.
 *   <li>{@code READY}: send a full batch.
 * </ol>
 *
 * <p><b>Failures.</b> A batch that does not get through is settled at once, and the next is smaller. An error from
 * either store gives up the lock and backs off, and leaves any open batch to the next turn. A fault of the queue in
 * Redis closes the batch and backs off. Only a fault of a row itself parks that row.
 */
@NullMarked
package dev.forebay.drain;

import org.jspecify.annotations.NullMarked;
