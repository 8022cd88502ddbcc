package dev.forebay.redis.stream;

import dev.forebay.job.Cancellation;
import dev.forebay.job.Erasure;
import dev.forebay.queue.Queue;
import dev.forebay.redis.Erasing;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** The events of one stream. It has no index of ids, so only erasing, which can afford a search, finds any. */
record StreamJobs(RedisLinks links, Queue queue) implements QueuedJobs {
    private static final Script ERASE = Script.of("stream/erase");

    /** How far the clock of the gateway that took an event may have been ahead of this one's. */
    private static final Duration SKEW_ALLOWED = Duration.ofHours(1);

    @Override
    public Future<Cancellation> cancel(String id) {
        return NONE.cancel(id);
    }

    @Override
    public Future<List<Erasure>> erase(List<Erasure.Target> jobs) {
        Erasing erasing = new Erasing(links, queue, jobs);
        String start = Long.toString(earliestEntryOf(jobs));
        return links.run(queue, erasing.withJobs(step("begin", "").with("cursor", "")))
                .compose(places -> {
                    Future<Void> searched = Future.succeededFuture();
                    for (ScriptReply place : ScriptReply.each(places, each -> each)) {
                        String kind = place.text("step");
                        String cursor = kind.equals("stream") ? start : Erasing.FIRST_PAGE;
                        searched = searched.compose(
                                done -> erasing.searchForAll(() -> step(kind, place.text("key")), cursor));
                    }
                    return searched;
                })
                .compose(done -> erasing.searchForAll(() -> step("end", ""), ""))
                .map(done -> erasing.results());
    }

    /** On Redis's clock, which gives the entries their ids. */
    private long earliestEntryOf(List<Erasure.Target> jobs) {
        long arrival = jobs.stream().mapToLong(Erasure.Target::notBefore).min().orElse(0);
        long skew = Math.min(0, links.nodes().of(queue).assumedSkew());
        return Math.max(0, arrival + skew - SKEW_ALLOWED.toMillis());
    }

    private static Script.Call step(String step, String key) {
        return ERASE.with("step", step).with("key", key);
    }
}
