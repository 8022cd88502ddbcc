package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.base.Progress;
import dev.forebay.base.Texts;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.queue.Queues;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.redis.stream.StreamDriver;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies each stream's retention, moves its excess dead letters to the outbox, and measures its consumer groups. */
public final class StreamUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(StreamUpkeep.class);

    /** Enough to see what went wrong. {@code lease.lua} knows it too. */
    private static final int KEPT_IN_A_FULL_REDIS = 10;

    /** Anyone may have added an entry, and the outbox has an index of ids. */
    private static final int LONGEST_ID = 512;

    private final Vertx vertx;
    private final QueueRegistry queues;
    private final RedisNodes nodes;

    private final ConsumerGroups groups;
    private final DeadLetters deadLetters;
    private final OutboxWriter outbox;
    private final StreamGauges gauges;

    StreamUpkeep(Vertx vertx, QueueRegistry queues, RedisLinks links, OutboxWriter outbox, Metrics metrics) {
        this.vertx = vertx;
        this.queues = queues;
        this.nodes = links.nodes();

        this.groups = new ConsumerGroups(links);
        this.deadLetters = new DeadLetters(links);
        this.outbox = outbox;
        this.gauges = new StreamGauges(metrics);
    }

    Future<?> run() {
        Queues current = queues.current();
        Set<Queue> streams = Stream.concat(
                        current.named().stream(),
                        nodes.streamsInUse().stream().flatMap(name -> Stream.ofNullable(current.find(name))))
                .filter(queue -> queue.has(Feature.CONSUMER_GROUPS))
                .collect(Collectors.toSet());
        return Periodic.inTurn(
                        vertx,
                        streams,
                        queue -> tend(queue)
                                .onFailure(failure -> LOG.debug(
                                        "The stream {} was not tended: {}",
                                        queue.name(),
                                        RedisFault.of(failure).detail())))
                .onComplete(done -> gauges.publish(streams));
    }

    private Future<?> tend(Queue queue) {
        return groups.trim(queue)
                .compose(exists -> {
                    if (!exists) {
                        nodes.streamsInUse().remove(queue.name());
                    }
                    return exists ? groups.list(queue) : Future.succeededFuture(List.<ConsumerGroups.Summary>of());
                })
                .compose(found -> {
                    gauges.observe(queue, found);
                    return Future.join(found.stream()
                            .map(group ->
                                    parkExcess(queue, group.name(), group.deadLetters() - roomForDeadLetters(queue)))
                            .toList());
                });
    }

    private long roomForDeadLetters(Queue queue) {
        long most = StreamDriver.of(queue).maxDeadLetters();
        return nodes.of(queue).memory().hasHeadroom() ? most : Math.min(most, KEPT_IN_A_FULL_REDIS);
    }

    private Future<?> parkExcess(Queue queue, String group, long excess) {
        if (excess <= 0) {
            return Future.succeededFuture();
        }
        return Progress.<Long>of(
                excess,
                left -> deadLetters
                        .list(queue, group, null, DeadLetters.FIRST_PAGE, (int) Math.min(left, BatchLimits.JOBS))
                        .compose(page -> {
                            List<DeliveredEvent> letters = page.letters();
                            if (letters.isEmpty()) {
                                return Future.succeededFuture(new Progress.Step<Long>(0, null));
                            }
                            // If fewer went, another gateway is at it too, and what is left of the excess is unknown.
                            return outbox.parkDeadLetters(
                                            queue,
                                            letters.stream()
                                                    .map(letter -> jobOf(group, letter))
                                                    .toList())
                                    .compose(parked ->
                                            deadLetters.discardThrough(queue, group, letters.get(letters.size() - 1)))
                                    .map(gone -> new Progress.Step<>(
                                            gone.changed(),
                                            gone.changed() == letters.size() && left > letters.size()
                                                    ? left - letters.size()
                                                    : null));
                        }));
    }

    private static Job jobOf(String group, DeliveredEvent letter) {
        String error =
                "the consumer group " + group + " gave up after " + letter.attempts() + " attempts: " + letter.error();
        return new Job(
                Texts.mend(letter.id(), LONGEST_ID),
                Texts.mend(letter.name(), Job.MAX_NAME_LENGTH),
                letter.data(),
                JobOptions.ofDeadLetter(group, letter.priority()),
                letter.timestamp(),
                letter.timestamp(),
                IdempotencyKey.of(0, "dead letter", group, letter.handle()),
                null,
                null,
                Texts.mend(error, Integer.MAX_VALUE));
    }
}
