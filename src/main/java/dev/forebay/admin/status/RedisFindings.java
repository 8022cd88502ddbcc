package dev.forebay.admin.status;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Words;
import dev.forebay.metrics.Incidents.Incident;
import dev.forebay.metrics.Incidents.Kind;
import dev.forebay.metrics.Subject;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.Evictions;
import dev.forebay.redis.topology.RedisNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What is wrong with each Redis. */
record RedisFindings(Snapshot now) {
    Stream<Finding> all() {
        return Stream.of(
                        servers().flatMap(this::ofServer),
                        now.lately(Kind.REDIS_EMPTIED).map(this::emptied),
                        now.queuesThat(queue -> queue.unconfirmed() != null).ifAny(RedisFindings::unconfirmed),
                        now.queuesThat(QueueStatus::isStalled).ifAny(RedisFindings::stalled),
                        now.queuesThat(queue -> queue.refusal() != null).ifAny(RedisFindings::refusing),
                        now.lately(Kind.RECORDS_FORGOTTEN).map(RedisFindings::forgotten))
                .flatMap(some -> some);
    }

    boolean mayHaveLostJobs() {
        return now.incidentsOf(Kind.REDIS_EMPTIED).findAny().isPresent()
                || servers().anyMatch(node -> hasEvictedJobs(node, Long.MAX_VALUE));
    }

    /** A cluster's slot that has no primary has a stand-in, which only its queues know. */
    private Stream<RedisNode> servers() {
        Stream<RedisNode> ofQueues = now.queues().stream()
                .flatMap(queue -> Stream.ofNullable(queue.own()))
                .map(QueueStatus.Own::node);
        return Stream.concat(now.redis().stream(), ofQueues).distinct();
    }

    private Stream<Finding> ofServer(RedisNode node) {
        List<Finding> found = new ArrayList<>();
        RedisFault fault = node.fault();
        if (fault != null) {
            found.add(down(node, fault.detail()));
        }
        if (hasEvictedJobs(node, Snapshot.LATELY_MILLIS)) {
            found.add(evicted(node));
        } else if (node.memory().evictions().areAllowed()) {
            found.add(evicting(node));
        }
        if (fault == null && node.memory().isSpilling()) {
            found.add(shortOfMemory(node));
        }
        return found.stream().map(finding -> finding.about(Subject.server(node.address())));
    }

    private Finding down(RedisNode node, String fault) {
        boolean hasOutbox = now.canDefer();
        String usual = hasOutbox ? "Bring Redis back." : "Check that Redis runs, and that this gateway can reach it.";
        Remedy remedy = Remedy.ofRedis(fault).orElse(new Remedy("is down", usual));
        SomeQueues queues = now.queuesThat(queue -> queue.isOn(node));
        return Finding.critical("redis_down", "Redis " + remedy.title())
                .because(nameOf(node) + " takes no writes" + (queues.isEmpty() ? "" : " for " + queues) + ": " + fault)
                .remedy(remedy.advice() + (hasOutbox ? " The replay then starts by itself." : ""));
    }

    private static Finding shortOfMemory(RedisNode node) {
        long limit = node.memory().limit();
        long percent = limit > 0 ? Math.round(100.0 * node.memory().used() / limit) : 0;
        String state = limit > 0
                ? "%d%% full, so it gets no new jobs until it is below %d%%."
                        .formatted(percent, node.config().resumeBelow())
                : "out of memory, so it gets no new jobs.";
        return Finding.warning("redis_memory", "Redis is short of memory")
                .because(nameOf(node) + " is " + state)
                .remedy("Add workers or raise maxmemory.");
    }

    /** Nothing says when the keys were evicted that had gone before this gateway looked. */
    private static boolean hasEvictedJobs(RedisNode node, long withinMillis) {
        Evictions evictions = node.memory().evictions();
        Long since = evictions.millisSinceLast();
        return (since != null && since < withinMillis) || (evictions.mayTakeJobs() && evictedKeys(node) > 0);
    }

    private Finding evicted(RedisNode node) {
        Evictions evictions = node.memory().evictions();
        Long since = evictions.millisSinceLast();
        String policy = policyOf(node) + (evictions.areAllowed() ? ", and " : " now, but ");
        String latest = since == null ? "" : ", the latest " + Words.duration(since) + " ago";
        String setting = evictions.areAllowed() ? "Set maxmemory-policy to noeviction." : "Keep it at noeviction.";
        return Finding.critical("redis_evicted", "Redis has evicted keys")
                .counting(evictedKeys(node))
                .because(policy + tollOf(node) + latest + ". Forebay cannot tell which of them were acknowledged jobs.")
                .remedy(setting + " " + recovery());
    }

    private static Finding evicting(RedisNode node) {
        boolean takesJobs = node.memory().evictions().mayTakeJobs();
        String victims = takesJobs ? "jobs" : "keys that expire, such as the locks of jobs, which then run twice";
        String toll = evictedKeys(node) > 0 ? " It " + tollOf(node) + "." : "";
        return Finding.warning("redis_evicting", "Redis may evict " + (takesJobs ? "jobs" : "locks"))
                .counting(node.memory().evictions().total())
                .because(policyOf(node) + ", so when full it silently deletes " + victims + "." + toll)
                .remedy("Set maxmemory-policy to noeviction.");
    }

    private String recovery() {
        return now.history() == null
                ? "Have the senders send again what never ran."
                : "Replay what never ran from history, as docs/runbook.md describes.";
    }

    private Finding emptied(Incident loss) {
        String when = Words.duration(loss.lastMillisAgo()) + " ago";
        return Finding.critical("redis_emptied", "Redis has lost its data")
                .about(loss.subject())
                .because("Redis at " + loss.subject().name() + " was found without Forebay's own key " + when
                        + ". It has been flushed or restarted empty, or has evicted the key, so the jobs that it held"
                        + " are probably gone.")
                .remedy(recovery() + " With appendonly, a restart keeps the jobs.");
    }

    private static Finding unconfirmed(SomeQueues queues) {
        String fault = queues.first().unconfirmed();
        return Finding.critical("redis_unconfirmed", "Redis does not confirm writes")
                .because("The wait for replicas or the disk fails for " + queues + ": " + fault)
                .remedy("Restore the replica or the disk.");
    }

    private static Finding stalled(SomeQueues queues) {
        return Finding.critical("replay_stalled", "The replay has stalled")
                .counting(queues.sum(queue -> queue.late().rows()))
                .because("Nothing is freeing Redis's memory, which has stopped the replay of " + queues + ".")
                .remedy("Raise maxmemory, or delete finished jobs and set removeOnComplete. Check that workers run.");
    }

    private static Finding refusing(SomeQueues queues) {
        String fault = requireNonNull(queues.first().refusal());
        return Finding.warning("redis_refusing", "Redis refuses commands")
                .because("Redis is up, but will not count the jobs of " + queues + ", and may not take them: " + fault)
                .remedy(Remedy.forQueue(fault));
    }

    private static Finding forgotten(Incident given) {
        String records = Words.count(given.count(), "idempotency record");
        return Finding.warning("records_forgotten", "Repeats may get through")
                .about(given.subject())
                .counting(given.count())
                .because("To make room for jobs in Redis at " + given.subject().name() + ", this gateway has given up "
                        + records + " early. A repeat of one becomes a second job.")
                .remedy("Raise maxmemory, or shorten the idempotency windows.");
    }

    private static long evictedKeys(RedisNode node) {
        return Objects.requireNonNullElse(node.memory().evictions().total(), 0L);
    }

    private static String tollOf(RedisNode node) {
        return "has evicted " + Words.count(evictedKeys(node), "key") + " since it started";
    }

    private static String policyOf(RedisNode node) {
        return nameOf(node) + " has maxmemory-policy "
                + node.memory().evictions().policy();
    }

    private static String nameOf(RedisNode node) {
        return "Redis at " + node.address();
    }
}
