package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.metrics.Incidents;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Says what is wrong, and what is lost. It claims only what the gateway can know. */
final class Diagnosis {
    private Diagnosis() {}

    /** The gravest comes first, and a cause before its effects. */
    static List<Finding> findings(Snapshot now) {
        Stream<Finding> ofQueues =
                new QueueFindings(now).all().map(finding -> now.sharesAllRows() ? finding.shared() : finding);
        return Stream.of(
                        ofNoStore(now),
                        PostgresFindings.all(now),
                        DiskFindings.all(now),
                        new RedisFindings(now).all(),
                        new JobFindings(now).all(),
                        new RequestFindings(now).all(),
                        HistoryFindings.all(now),
                        TenantFindings.all(now.tenants()),
                        AuditFindings.all(now),
                        now.pushes().stream().flatMap(PushFindings::of),
                        now.inboxRefusals().entrySet().stream()
                                .map(inbox -> QueueFindings.ofInbox(inbox.getKey(), inbox.getValue())),
                        ofGateway(now),
                        ofQueues,
                        new ConsumerFindings(now).all().map(Finding::shared))
                .flatMap(some -> some)
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    /** The first sentence is the answer, and the others qualify it. */
    static List<String> losses(Snapshot now) {
        List<String> said = new ArrayList<>();
        long requests = new RequestFindings(now).count();
        List<String> refused = new ArrayList<>();
        if (now.failedJobs() > 0) {
            refused.add(Words.count(now.failedJobs(), "job") + " got 503 since this gateway's start");
        }
        if (requests > 0) {
            refused.add("this gateway has lately refused " + Words.count(requests, "request"));
        }
        String but = String.join(", and ", refused);
        List<String> lost = new ArrayList<>();
        if (new RedisFindings(now).mayHaveLostJobs()) {
            lost.add("Redis has lost keys, so acknowledged jobs may be gone.");
        }
        long purged = now.incidentsOf(Incidents.Kind.ROWS_PURGED)
                .mapToLong(Incidents.Incident::count)
                .sum();
        if (purged > 0) {
            lost.add("This gateway has purged at least " + Words.count(purged, "parked or expired job") + ".");
        }
        said.add(
                lost.isEmpty()
                        ? "No acknowledged job is known to be lost" + (but.isEmpty() ? "." : ", but " + but + ".")
                        : String.join(" ", lost) + (but.isEmpty() ? "" : " Also, " + but + "."));
        if (!but.isEmpty()) {
            said.add("What was refused is lost unless its sender sends it again"
                    + (now.history() == null ? "." : ", or you replay it from history."));
        }
        said.addAll(ofOutbox(now));
        if (now.redis().stream().anyMatch(node -> node.fault() != null)) {
            said.add("Jobs already in Redis depend on its own persistence.");
        }
        return said;
    }

    private static List<String> ofOutbox(Snapshot now) {
        List<String> said = new ArrayList<>();
        String onDisk = Words.count(now.rowsOnDisk(), "job") + " on this gateway's disk";
        boolean isSpareInUse = now.postgres() != null && now.rowsOnDisk() > 0;
        if (now.outboxAgeMillis() == null) {
            return List.of(
                    isSpareInUse
                            ? onDisk + ". What waits in Postgres is unknown."
                            : "What waits in the outbox is unknown.");
        }
        SomeQueues queues = new SomeQueues(now.queues());
        long waiting = queues.sum(QueueStatus::waiting);
        long kept = queues.sum(queue -> queue.rows().parked() + queue.rows().expired());
        if (waiting > 0) {
            String place = now.postgres() == null
                    ? " on this gateway's disk"
                    : isSpareInUse ? " in both outboxes" : " in Postgres";
            String stale = isSpareInUse ? ", by Postgres's last answer." : " when it last answered.";
            String where = now.isOutboxCurrent() ? " safe" + place + "." : place + stale;
            said.add(Words.count(waiting, "waiting job") + where);
        }
        if (kept > 0) {
            said.add(Words.number(kept) + " parked or expired: kept for now, and delivered only if you retry.");
        }
        if (isSpareInUse) {
            said.add("That includes " + onDisk + ".");
        }
        return said;
    }

    private static Stream<Finding> ofNoStore(Snapshot now) {
        SomeQueues cutOff = now.queuesThat(QueueStatus::isObstructed);
        boolean isRedisUnfit = now.redis().stream()
                .anyMatch(node -> node.fault() != null || node.memory().isSpilling());
        if (now.canDefer() || (cutOff.isEmpty() && !isRedisUnfit)) {
            return Stream.empty();
        }
        String outbox = now.disk() == null ? "Postgres" : now.postgres() == null ? "the disk" : "an outbox";
        SomeQueues dependent = now.queuesThat(QueueStatus::needsOutbox);
        String whose = cutOff.isEmpty() ? "" : " for " + cutOff;
        String exception = dependent.isEmpty() ? "" : ", but only " + outbox + " those of " + dependent;
        return Stream.of(Finding.critical("no_store", "Jobs are being refused")
                .about(cutOff)
                .because("Neither " + outbox + " nor Redis takes jobs" + whose + ", so they get 503.")
                .remedy("Mend " + outbox + " or Redis, as their findings say: either one ends the refusals" + exception
                        + ". The replay needs both."));
    }

    private static Stream<Finding> ofGateway(Snapshot now) {
        List<Finding> found = new ArrayList<>();
        List<String> mistakes = now.configMistakes();
        if (!mistakes.isEmpty()) {
            found.add(Finding.warning("config_rejected", "The configuration was rejected")
                    .counting((long) mistakes.size())
                    .because("This gateway runs on its old settings, and has applied nothing of the last edit: "
                            + String.join("; ", mistakes))
                    .remedy("Mend the file, which is read again by itself, or restart if it asks for that."
                            + " A gateway does not start on a faulty file."));
        }
        if (!now.ready() && now.canDefer()) {
            found.add(Finding.warning("not_ready", "This gateway is not ready")
                    .because("This gateway is starting or stopping.")
                    .remedy("Look at another replica."));
        }
        return found.stream();
    }
}
