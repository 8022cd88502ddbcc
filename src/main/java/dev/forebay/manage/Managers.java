package dev.forebay.manage;

import dev.forebay.base.Clock;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.Outbox;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Vertx;

/** One event loop's ways to manage jobs, on connections that intake does not use. */
public record Managers(JobManager jobs, JobBrowser browser, GroupManager groups) {
    public static Managers open(
            Vertx vertx, Destinations destinations, RedisNodes nodes, Metrics metrics, Clock clock) {
        RedisJobs redis = new RedisJobs(new RedisLinks(vertx, nodes));
        Outbox quick = destinations.connect(vertx, "manage", 2);
        // A search may read a whole backlog, and must not delay a cancel.
        Outbox slow = destinations.connect(vertx, "search", 1);
        return new Managers(
                new JobManager(quick.jobs(), redis, clock, vertx::timer, metrics),
                new JobBrowser(slow.jobs(), redis),
                new GroupManager(quick.groups(), slow.groups()));
    }
}
