/**
 * Which server has a queue, and whether it is fit to take jobs.
 *
 * <p>Forebay routes to a cluster's nodes and a Sentinel's primary by itself, over plain connections, because the
 * client's own modes choose the server out of the caller's sight. The protocol has to know the server before it writes:
 * a write's deadline is on that server's clock, its memory decides between Redis and the outbox, a wait for replicas
 * must follow the write on the same connection, and a node that is down must cost the queues of the other nodes nothing.
 *
 * <p>In a cluster a wrong guess is turned away before it runs, and so is every script while its slot migrates.
 */
@NullMarked
package dev.forebay.redis.topology;

import org.jspecify.annotations.NullMarked;
