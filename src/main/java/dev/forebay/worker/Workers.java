package dev.forebay.worker;

import dev.forebay.redis.RedisLinks;
import dev.forebay.schedule.Schedulers;
import dev.forebay.services.Services;
import io.vertx.core.Vertx;
import java.util.concurrent.Semaphore;

/** One event loop's ways to work on BullMQ's jobs, on connections that intake does not use. */
public record Workers(
        JobLeases leases, JobLeases pushes, WaitingLeases waiting, Results results, Schedulers schedulers) {
    /** Each request that waits takes one of the {@code places}. */
    public static Workers open(Vertx vertx, Services services, Semaphore places) {
        RedisLinks links = new RedisLinks(vertx, services.redis());
        EventFeeds feeds = new EventFeeds(vertx, services.redis());
        return new Workers(
                new JobLeases(vertx, links, services.metrics(), false),
                new JobLeases(vertx, links, services.metrics(), true),
                new WaitingLeases(vertx, feeds, places),
                new Results(vertx, links, feeds, places),
                new Schedulers(links));
    }
}
