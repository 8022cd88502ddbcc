/**
 * Pushes a queue's jobs to an HTTP endpoint.
 *
 * <p>A pusher is a worker or a consumer like any other: it leases a job, renews the lease while the endpoint works, and
 * settles it with the reply. Redis counts those leases, so the concurrency holds over all gateways, and the jobs of a
 * gateway that dies come back when they run out.
 */
@NullMarked
package dev.forebay.push;

import org.jspecify.annotations.NullMarked;
