/**
 * Puts batches of jobs into Redis exactly once, although any call may time out and still take effect.
 *
 * <p>A <b>direct write</b> carries a token and a deadline on Redis's clock. Past the deadline it does nothing.
 * Otherwise it leaves a receipt, with one result per job, which a later write releases once the reply has arrived. If
 * no reply arrives, the jobs go to the outbox <i>in doubt</i>, naming the token.
 *
 * <p>A <b>replay</b> first settles such rows: a receipt says whether the job was taken, and where there is none the
 * token is voided, so that the write does nothing should it still arrive. Each replay has a number that rises per
 * backlog. Redis keeps the highest with its results: a lower number does nothing, and an equal one gets those results
 * again. So anyone may settle a batch at any time, by sending its number without its data.
 *
 * <p>A <b>wait</b> for replicas or the append-only file is part of its write: if it fails, the write counts as
 * unanswered. The package {@code topology} says which server a write goes to.
 */
@NullMarked
package dev.forebay.redis;

import org.jspecify.annotations.NullMarked;
