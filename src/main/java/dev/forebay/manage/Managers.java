package dev.forebay.manage;

import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.SplitStore;
import dev.forebay.outbox.combined.CombinedJobs;
import dev.forebay.redis.RedisLinks;
import dev.forebay.services.Services;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/** One event loop's ways to manage jobs, on connections that intake does not use. */
public record Managers(JobManager jobs, JobBrowser browser, GroupManager groups, SplitStore splits) {
    public static Managers open(Vertx vertx, Services services) {
        RedisLinks links = new RedisLinks(vertx, services.redis());
        RedisJobs redis = new RedisJobs(links);
        Outbox quick = services.destinations().connect(vertx, "manage", 2);
        // A search may read a whole backlog, and must not delay a cancel.
        Outbox slow = services.destinations().connect(vertx, "search", 1);
        Outbox spare = services.spare() == null ? null : services.spare().connect(vertx, "manage", 1);
        return new Managers(
                new JobManager(jobsOf(quick, spare), redis, services.clock(), vertx::timer, services.metrics()),
                new JobBrowser(jobsOf(slow, spare), redis),
                new GroupManager(quick.groups(), slow.groups(), links),
                quick.splits());
    }

    private static DeferredJobs jobsOf(Outbox main, @Nullable Outbox spare) {
        return spare == null ? main.jobs() : new CombinedJobs(main.jobs(), spare.jobs());
    }
}
