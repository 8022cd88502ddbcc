package dev.forebay.admin.status;

import static java.util.Objects.requireNonNull;

import dev.forebay.history.HistoryStatus;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Incidents.Incident;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.outbox.DiskUsage;
import dev.forebay.push.PushStatus;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.tenant.TenantStatus;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one gateway knows at one moment.
 *
 * @param configMistakes why the latest configuration file is not in force, if it is not
 * @param postgres null if there is none, as are {@code disk} and its {@code usage}
 * @param outboxAgeMillis how old the figures of the main outbox's rows are, or null if it has never been read
 * @param failedJobs those that got 503 since the gateway's start
 */
record Snapshot(
        boolean ready,
        List<String> configMistakes,
        List<RedisNode> redis,
        @Nullable OutboxStatus postgres,
        @Nullable OutboxStatus disk,
        @Nullable DiskUsage usage,
        @Nullable Long outboxAgeMillis,
        List<QueueStatus> queues,
        Map<String, SourceMetrics> sources,
        List<Incident> incidents,
        long failedJobs,
        @Nullable HistoryStatus history,
        @Nullable TenantStatus tenants,
        List<PushStatus> pushes,
        Map<String, String> inboxRefusals) {
    /** For how long something that has stopped is still a finding. */
    static final long LATELY_MILLIS = 15 * 60_000;

    /** What last happened within this time counts as going on. */
    static final long ONGOING_MILLIS = 60_000;

    /** The outbox is read several times a second. */
    private static final long STALE_MILLIS = 15_000;

    OutboxStatus mainOutbox() {
        return postgres != null ? postgres : requireNonNull(disk);
    }

    boolean diskTakesJobs() {
        return disk != null && disk.isUp() && usage != null && !usage.isFull();
    }

    boolean canDefer() {
        return (postgres != null && postgres.isUp()) || diskTakesJobs();
    }

    long rowsOnDisk() {
        return usage == null ? 0 : usage.rows();
    }

    /** Whether other gateways see the same rows as this one. */
    boolean sharesAllRows() {
        return postgres != null && rowsOnDisk() == 0;
    }

    boolean isOutboxCurrent() {
        return mainOutbox().isUp() && outboxAgeMillis != null && outboxAgeMillis < STALE_MILLIS;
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
