package dev.forebay.maintenance;

import dev.forebay.base.Periodic;
import dev.forebay.base.Progress;
import dev.forebay.base.Rota;
import dev.forebay.base.Texts;
import dev.forebay.job.ConsumerGroup;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Reason;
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
import dev.forebay.redis.topology.StreamActivity;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies each stream's retention, moves its excess dead letters to the outbox, and measures its consumer groups. Each
 * run tends the streams that this gateway has stirred, and a few of the others.
 */
final class StreamUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(StreamUpkeep.class);

    /** Enough to see what went wrong. {@code lease.lua} knows it too. */
    private static final int KEPT_IN_A_FULL_REDIS = 10;

    /** Anyone may have added an entry, and the outbox has an index of ids. */
    private static final int LONGEST_ID = 512;

    private static final int QUIET_STREAMS_PER_RUN = 50;

    /** Measuring so many groups costs about as much as a further stream. */
    private static final int GROUPS_PER_STREAM = 4;

    private final Vertx vertx;
    private final QueueRegistry queues;
    private final RedisLinks links;
    private final OutboxWriter outbox;
    private final StreamGauges gauges;
    private final Rota<String> quiet = new Rota<>(this::allStreams);

    StreamUpkeep(Vertx vertx, QueueRegistry queues, RedisLinks links, OutboxWriter outbox, StreamGauges gauges) {
        this.vertx = vertx;
        this.queues = queues;
        this.links = links;
        this.outbox = outbox;
        this.gauges = gauges;
    }

    Future<?> run() {
        Set<String> due = new HashSet<>(links.nodes().streams().takeStirred());
        due.addAll(quiet.next(QUIET_STREAMS_PER_RUN, this::costOf));
        Queues current = queues.current();
        List<Queue> streams = due.stream()
                .flatMap(name -> Stream.ofNullable(current.find(name)))
                .filter(queue -> queue.has(Feature.CONSUMER_GROUPS))
                .toList();
        return Periodic.inTurn(vertx, streams, this::tend).onComplete(done -> gauges.publish(current));
    }

    private long costOf(String name) {
        Queue stream = queues.find(name);
        return stream == null ? 1 : 1 + gauges.groupsOf(stream) / GROUPS_PER_STREAM;
    }

    private Collection<String> allStreams() {
        Set<String> matched = new HashSet<>(links.nodes().streams().inUse());
        matched.addAll(links.nodes().streams().found());
        return queues.current()
                .namedAnd(matched)
                .filter(queue -> queue.has(Feature.CONSUMER_GROUPS))
                .map(Queue::name)
                .toList();
    }

    private Future<?> tend(Queue queue) {
        ConsumerGroups groups = new ConsumerGroups(links);
        StreamActivity streams = links.nodes().streams();
        // A stream that was only found may be another program's, or another installation's, so it is only measured.
        boolean isUsed = !queue.config().isPattern() || streams.inUse().contains(queue.name());
        return (isUsed ? groups.trim(queue) : Future.succeededFuture(true))
                .compose(exists -> {
                    if (!exists) {
                        streams.inUse().remove(queue.name());
                    }
                    return exists ? groups.list(queue) : Future.succeededFuture(List.<ConsumerGroup>of());
                })
                .compose(found -> {
                    gauges.observe(queue, found);
                    if (found.isEmpty()) {
                        streams.found().remove(queue.name());
                    }
                    return Future.join(found.stream()
                            .filter(group -> isUsed)
                            .map(group -> parkExcess(queue, group))
                            .toList());
                })
                .onFailure(failure ->
                        LOG.debug("The stream {} was not tended: {}", queue.name(), RedisFault.describe(failure)));
    }

    private Future<?> parkExcess(Queue queue, ConsumerGroup group) {
        long most = StreamDriver.of(queue).maxDeadLetters();
        long room = links.nodes().of(queue).memory().hasHeadroom() ? most : Math.min(most, KEPT_IN_A_FULL_REDIS);
        long excess = group.deadLetters() - room;
        return excess > 0
                ? Progress.<Long>of(excess, left -> parkPage(queue, group.name(), left))
                : Future.succeededFuture();
    }

    private Future<Progress.Step<Long>> parkPage(Queue queue, String group, long excess) {
        DeadLetters deadLetters = new DeadLetters(links);
        int limit = (int) Math.min(excess, BatchLimits.JOBS);
        return deadLetters
                .list(queue, group, null, DeadLetters.FIRST_PAGE, limit)
                .compose(page -> {
                    List<DeliveredEvent> letters = page.letters();
                    if (letters.isEmpty()) {
                        return Future.succeededFuture(new Progress.Step<Long>(List.of(), null));
                    }
                    List<Job> jobs =
                            letters.stream().map(letter -> jobOf(group, letter)).toList();
                    DeadLetters.Selection listed = DeadLetters.Selection.of(
                            null, null, letters.get(letters.size() - 1).handle());
                    return outbox.parkDeadLetters(queue, jobs)
                            .compose(parked -> deadLetters.discard(queue, group, listed))
                            .map(gone -> {
                                // If fewer went, another gateway is at it too, and what is left of the excess is
                                // unknown.
                                boolean goesOn = gone.changed() == letters.size() && excess > letters.size();
                                return new Progress.Step<>(gone.ids(), goesOn ? excess - letters.size() : null);
                            });
                });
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
                new Job.Failure(Reason.DEAD_LETTER, Texts.mend(error, Integer.MAX_VALUE)),
                null);
    }
}
