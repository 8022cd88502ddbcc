package dev.forebay.admin.status;

import static dev.forebay.admin.status.QueueStatus.namesOf;
import static java.util.Objects.requireNonNull;

import dev.forebay.admin.status.Finding.Kind;
import dev.forebay.base.Words;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Subject;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.Evictions;
import dev.forebay.redis.topology.MemoryLevel;
import dev.forebay.redis.topology.RedisNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What is wrong with Postgres and each Redis. */
final class StoreFindings {
    private StoreFindings() {}

    static Stream<Finding> of(Snapshot now) {
        return Stream.of(
                        neitherStore(now).stream(),
                        postgres(now).stream(),
                        servers(now).flatMap(node -> redisDown(now, node).stream()),
                        servers(now).flatMap(node -> evicting(node).stream()),
                        now.lately(Incidents.Kind.REDIS_EMPTIED).map(StoreFindings::emptied),
                        unconfirmed(now).stream(),
                        stalled(now).stream(),
                        refusing(now).stream(),
                        servers(now).flatMap(node -> shortOfMemory(node).stream()),
                        now.lately(Incidents.Kind.RECORDS_FORGOTTEN).map(StoreFindings::forgotten),
                        slowPostgres(now).stream(),
                        staleOutbox(now).stream())
                .flatMap(some -> some);
    }

    static boolean mayHaveLostJobs(Snapshot now) {
        return now.incidentsOf(Incidents.Kind.REDIS_EMPTIED).findAny().isPresent()
                || servers(now)
                        .map(node -> node.memory().evictions())
                        .anyMatch(evictions -> evictions.millisSinceLast() != null || hasEvicted(evictions));
    }

    /** A cluster's slot that has no primary has a stand-in, which only its queues know. */
    private static Stream<RedisNode> servers(Snapshot now) {
        Stream<RedisNode> ofQueues = now.queues().stream()
                .flatMap(queue -> Stream.ofNullable(queue.own()))
                .map(QueueStatus.Own::node);
        return Stream.concat(now.redis().stream(), ofQueues).distinct();
    }

    private static Optional<Finding> neitherStore(Snapshot now) {
        if (now.postgresFault() == null) {
            return Optional.empty();
        }
        List<String> cutOff = namesOf(now.queues().stream()
                .filter(queue -> queue.own() != null && !queue.isUnobstructed())
                .toList());
        if (cutOff.isEmpty()
                && now.redis().stream()
                        .allMatch(node -> node.fault() == null && !node.memory().isSpilling())) {
            return Optional.empty();
        }
        String onlyPostgres = now.queuesThat(StoreFindings::needsOutbox)
                .map(queues -> ", but only Postgres those of " + Words.names(namesOf(queues)))
                .orElse("");
        return Optional.of(Kind.critical("no_store", "Jobs are being refused")
                .ofQueues(
                        cutOff,
                        null,
                        "Neither Postgres nor Redis takes jobs"
                                + (cutOff.isEmpty() ? "" : " for " + Words.names(cutOff))
                                + ", so they get 503.",
                        "Mend Postgres or Redis, as their findings say: either one ends the refusals" + onlyPostgres
                                + ". The replay needs both."));
    }

    private static Optional<Finding> postgres(Snapshot now) {
        String fault = now.postgresFault();
        if (fault == null) {
            return Optional.empty();
        }
        Remedy remedy = Remedy.ofPostgres(fault).orElse(new Remedy("is down", "Bring Postgres back."));
        String refusing = now.queuesThat(StoreFindings::needsOutbox)
                .map(queues -> "Until then, expect 503 from " + Words.names(namesOf(queues))
                        + ", because of a waiting limit or outbox: always.")
                .orElse("Until then, a job that Redis cannot take gets 503.");
        return Optional.of(Kind.critical("postgres_down", "Postgres " + remedy.title())
                .of(
                        Subject.server(now.postgres()),
                        null,
                        "Postgres at " + now.postgres() + " takes no writes, so no job can be deferred or replayed: "
                                + fault,
                        remedy.advice() + " " + refusing));
    }

    private static boolean needsOutbox(QueueStatus status) {
        Queue queue = status.own() == null ? null : status.own().queue();
        Map<String, Long> inRedis = Objects.requireNonNullElse(status.inRedis(), Map.of());
        long waiting = inRedis.getOrDefault("waiting", 0L) + inRedis.getOrDefault("length", 0L);
        return queue != null
                && (queue.config().outbox() == QueueConfig.OutboxMode.ALWAYS
                        || (queue.waitingLimit() > 0 && waiting >= queue.waitingLimit()));
    }

    private static Optional<Finding> redisDown(Snapshot now, RedisNode node) {
        RedisFault fault = node.fault();
        if (fault == null) {
            return Optional.empty();
        }
        boolean hasOutbox = now.postgresFault() == null;
        Remedy remedy = Remedy.ofRedis(fault.detail())
                .orElse(new Remedy(
                        "is down",
                        hasOutbox
                                ? "Bring Redis back."
                                : "Check that Redis runs, and that this gateway can reach it."));
        String queues = now.queuesThat(
                        queue -> queue.own() != null && queue.own().node().equals(node))
                .map(affected -> " for " + Words.names(namesOf(affected)))
                .orElse("");
        return Optional.of(Kind.critical("redis_down", "Redis " + remedy.title())
                .of(
                        Subject.server(node.address()),
                        null,
                        "Redis at " + node.address() + " takes no writes" + queues + ": " + fault.detail(),
                        remedy.advice() + (hasOutbox ? " The replay then starts by itself." : "")));
    }

    private static boolean hasEvicted(Evictions evictions) {
        Long total = evictions.total();
        Long since = evictions.millisSinceLast();
        return (since != null && since < Snapshot.LATELY_MILLIS)
                || (evictions.mayTakeJobs() && total != null && total > 0);
    }

    private static Optional<Finding> evicting(RedisNode node) {
        Evictions evictions = node.memory().evictions();
        Subject server = Subject.server(node.address());
        String policy = "Redis at " + node.address() + " has maxmemory-policy " + evictions.policy();
        String setPolicy = evictions.areAllowed() ? "Set maxmemory-policy to noeviction." : "Keep it at noeviction.";
        if (hasEvicted(evictions)) {
            long keys = Objects.requireNonNullElse(evictions.total(), 0L);
            Long since = evictions.millisSinceLast();
            return Optional.of(Kind.critical("redis_evicted", "Redis has evicted keys")
                    .of(
                            server,
                            keys,
                            policy + (evictions.areAllowed() ? ", and" : " now, but") + " has evicted "
                                    + Words.count(keys, "key") + " since it started"
                                    + (since == null ? "" : ", the latest " + Words.duration(since) + " ago")
                                    + ". Forebay cannot tell which of them were acknowledged jobs.",
                            setPolicy + " Then have the senders send again what never ran."));
        }
        Long total = evictions.total();
        String victims = evictions.mayTakeJobs()
                ? "jobs"
                : "keys that expire, such as the locks of jobs, which then run twice"
                        + (total != null && total > 0
                                ? ". It has evicted " + Words.count(total, "key") + " since it started"
                                : "");
        return evictions.areAllowed()
                ? Optional.of(Kind.warning(
                                "redis_evicting", "Redis may evict " + (evictions.mayTakeJobs() ? "jobs" : "locks"))
                        .of(server, total, policy + ", so when full it silently deletes " + victims + ".", setPolicy))
                : Optional.empty();
    }

    private static Finding emptied(Incidents.Incident incident) {
        return Kind.critical("redis_emptied", "Redis has lost its data")
                .of(
                        incident.subject(),
                        null,
                        Words.duration(incident.lastMillisAgo()) + " ago, Redis at "
                                + incident.subject().name()
                                + " was found without Forebay's own key. It has been flushed or restarted empty, or has evicted the key,"
                                + " so the jobs that it held are probably gone.",
                        "Have the senders send again what never ran. Turn on appendonly, so that a restart keeps the jobs.");
    }

    private static Optional<Finding> unconfirmed(Snapshot now) {
        return now.queuesThat(queue -> queue.unconfirmed() != null)
                .map(queues -> Kind.critical("redis_unconfirmed", "Redis does not confirm writes")
                        .ofQueues(
                                namesOf(queues),
                                null,
                                "The wait for replicas or the disk fails for " + Words.names(namesOf(queues)) + ": "
                                        + queues.get(0).unconfirmed(),
                                "Restore the replica or the disk."));
    }

    private static Optional<Finding> refusing(Snapshot now) {
        return now.queuesThat(queue -> queue.refusal() != null).map(queues -> {
            String fault = requireNonNull(queues.get(0).refusal());
            return Kind.warning("redis_refusing", "Redis refuses commands")
                    .ofQueues(
                            namesOf(queues),
                            null,
                            "Redis is up, but refuses to count the jobs of " + Words.names(namesOf(queues))
                                    + ", and may refuse to take them: " + fault,
                            Remedy.forQueue(fault));
        });
    }

    private static Optional<Finding> stalled(Snapshot now) {
        return now.queuesThat(QueueStatus::isStalled)
                .map(
                        queues -> Kind.critical("replay_stalled", "The replay has stalled")
                                .ofQueues(
                                        namesOf(queues),
                                        QueueStatus.sum(
                                                queues, queue -> queue.late().rows()),
                                        "Nothing is freeing Redis's memory, which has stopped the replay of "
                                                + Words.names(namesOf(queues)) + ".",
                                        "Raise maxmemory, or delete finished jobs and set removeOnComplete. Check that the workers run."));
    }

    private static Optional<Finding> shortOfMemory(RedisNode node) {
        MemoryLevel memory = node.memory();
        if (node.fault() != null || !memory.isSpilling()) {
            return Optional.empty();
        }
        long limit = memory.limit();
        String fullness = limit > 0
                ? " is " + Math.round(100.0 * memory.used() / limit)
                        + "% full, so it gets no new jobs until it is below "
                        + node.config().resumeBelow() + "%."
                : " is out of memory, so it gets no new jobs.";
        return Optional.of(Kind.warning("redis_memory", "Redis is short of memory")
                .of(
                        Subject.server(node.address()),
                        null,
                        "Redis at " + node.address() + fullness,
                        "Add workers or raise maxmemory."));
    }

    private static Finding forgotten(Incidents.Incident incident) {
        return Kind.warning("records_forgotten", "Repeats may get through")
                .of(
                        incident.subject(),
                        incident.count(),
                        "To make room for jobs in Redis at "
                                + incident.subject().name() + ", this gateway has given up "
                                + Words.count(incident.count(), "idempotency record")
                                + " early. A repeat of one becomes a second job.",
                        "Raise maxmemory, or shorten the idempotency windows.");
    }

    private static Optional<Finding> slowPostgres(Snapshot now) {
        if (now.postgresFault() != null || !now.isPostgresSlow()) {
            return Optional.empty();
        }
        return Optional.of(Kind.warning("postgres_slow", "Postgres is slow to commit")
                .of(
                        Subject.server(now.postgres()),
                        null,
                        "Postgres at " + now.postgres()
                                + " has not confirmed a test write in a second, so a job that needs it may get 503.",
                        "Check its load, its synchronous standby, and whether anything locks the outbox."));
    }

    private static Optional<Finding> staleOutbox(Snapshot now) {
        Long age = now.outboxAgeMillis();
        if (now.postgresFault() != null || now.isOutboxCurrent()) {
            return Optional.empty();
        }
        return Optional.of(Kind.warning("outbox_unread", "The outbox cannot be read")
                .of(
                        Subject.server(now.postgres()),
                        null,
                        "Postgres takes writes, but the outbox's figures are "
                                + (age == null ? "unknown" : Words.duration(age) + " old") + ".",
                        "Look for locks, slow statements or missing rights in Postgres's log."));
    }
}
