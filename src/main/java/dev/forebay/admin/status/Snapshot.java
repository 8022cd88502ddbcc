package dev.forebay.admin.status;

import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Incidents.Incident;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.redis.topology.RedisNode;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one gateway knows at one moment.
 *
 * @param configMistakes why the latest configuration file is not in force, if it is not
 * @param isPostgresSlow whether a test of its writes has been under way for over a second
 * @param outboxAgeMillis how old the figures of the rows are, or null if the outbox has never been read
 * @param failedJobs those that got 503 since the gateway's start
 */
record Snapshot(
        boolean ready,
        List<String> configMistakes,
        List<RedisNode> redis,
        String postgres,
        @Nullable String postgresFault,
        boolean isPostgresSlow,
        @Nullable Long outboxAgeMillis,
        List<QueueStatus> queues,
        Map<String, SourceMetrics> sources,
        List<Incident> incidents,
        long failedJobs) {
    /** For how long something that has stopped is still a finding. */
    static final long LATELY_MILLIS = 15 * 60_000;

    /** What last happened within this time counts as going on. */
    static final long ONGOING_MILLIS = 60_000;

    /** The outbox is read several times a second. */
    private static final long STALE_MILLIS = 15_000;

    boolean isOutboxCurrent() {
        return postgresFault == null && outboxAgeMillis != null && outboxAgeMillis < STALE_MILLIS;
    }

    Stream<Incident> incidentsOf(Incidents.Kind kind) {
        return incidents.stream().filter(incident -> incident.kind() == kind);
    }

    Stream<Incident> lately(Incidents.Kind kind) {
        return incidentsOf(kind).filter(incident -> incident.lastMillisAgo() < LATELY_MILLIS);
    }

    SomeQueues queuesThat(Predicate<QueueStatus> qualify) {
        return new SomeQueues(queues.stream().filter(qualify).toList());
    }
}
