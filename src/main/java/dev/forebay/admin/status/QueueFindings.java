package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.metrics.Subject;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What keeps jobs from their workers although the stores may be well. A backlog that policy holds is no finding, unless only an operator can end that. */
record QueueFindings(Snapshot now) {
    /** As in the alert ForebayScheduledOverdue. */
    private static final long OVERDUE_MILLIS = 60_000;

    Stream<Finding> all() {
        Predicate<QueueStatus> isLeftAlone = queue -> queue.own() == null && queue.waiting() > 0;
        Predicate<QueueStatus> isForeign = queue -> queue.destination() != null;
        return Stream.of(
                        now.queuesThat(queue -> queue.rows().paused()).ifAny(QueueFindings::paused),
                        now.queuesThat(isLeftAlone.and(isForeign)).ifAny(QueueFindings::foreign),
                        now.queuesThat(isLeftAlone.and(isForeign.negate())).ifAny(QueueFindings::unknown),
                        now.isOutboxCurrent() ? ofReplay() : Stream.<Finding>empty(),
                        now.queuesThat(queue -> queue.groups().failed() > 0).ifAny(QueueFindings::failedGroups),
                        now.queuesThat(queue -> queue.rows().parked() > 0).ifAny(QueueFindings::parked),
                        now.queuesThat(queue -> queue.rows().expired() > 0).ifAny(QueueFindings::expired))
                .flatMap(some -> some);
    }

    /** A queue whose store is at fault has that store's finding. */
    private Stream<Finding> ofReplay() {
        Predicate<QueueStatus> isLate = queue ->
                queue.isBehind() && queue.isUnobstructed() && !queue.rows().paused();
        Predicate<QueueStatus> isShrinking = queue -> queue.rows().isShrinking();
        Predicate<QueueStatus> isStuck = isLate.and(isShrinking.negate());
        Predicate<QueueStatus> isFailing = queue -> queue.replayFailure() != null;
        return Stream.of(
                        now.queuesThat(isStuck.and(isFailing)).ifAny(QueueFindings::failing),
                        now.queuesThat(isStuck.and(isFailing.negate())).ifAny(QueueFindings::behind),
                        now.queuesThat(isLate.and(isShrinking)).ifAny(QueueFindings::catchingUp),
                        now.queuesThat(queue -> queue.overdueMillis() > OVERDUE_MILLIS)
                                .ifAny(this::overdue))
                .flatMap(some -> some);
    }

    private static Finding paused(SomeQueues queues) {
        long rows = queues.sum(queue -> queue.rows().pending());
        String waiting = rows > 0 ? ", with " + Words.count(rows, "job") + " waiting" : "";
        return Finding.warning("replay_paused", "The replay is paused")
                .counting(rows)
                .because("Someone paused the replay of " + queues + waiting + ".")
                .remedy("Resume it, once the reason for the pause has passed.");
    }

    private static Finding foreign(SomeQueues queues) {
        long rows = queues.sum(QueueStatus::waiting);
        String first = queues.first().name();
        return Finding.warning("foreign_backlog", "Jobs wait for another destination")
                .counting(rows)
                .because("This gateway leaves " + jobsOf(rows, queues) + " alone. The rows of " + first
                        + " were stored for " + queues.first().destination() + ".")
                .remedy("Start a gateway for it, or deliver them here with: forebay outbox adopt " + first);
    }

    private static Finding unknown(SomeQueues queues) {
        long rows = queues.sum(QueueStatus::waiting);
        return Finding.warning("unknown_backlog", "Jobs wait for an unknown queue")
                .counting(rows)
                .because("This gateway leaves " + jobsOf(rows, queues) + " alone, which its configuration lacks.")
                .remedy("Add the queue to the configuration, or discard its rows.");
    }

    private static Finding failing(SomeQueues queues) {
        // The failure may have grown too old to be given since the queue was chosen for it.
        String fault = Objects.requireNonNullElse(queues.first().replayFailure(), "see the log");
        return Finding.critical("replay_failing", "The replay fails")
                .counting(lateRows(queues))
                .because(lateness(queues) + ". The replay of " + queues.first().name() + " fails with: " + fault)
                .remedy(Remedy.forQueue(fault) + " The replay is tried again by itself.");
    }

    private static Finding behind(SomeQueues queues) {
        return Finding.warning("replay_behind", "The replay is behind")
                .counting(lateRows(queues))
                .because(lateness(queues) + ", although both stores take writes.")
                .remedy("If the age keeps rising, flush the queue, and look for its name in the gateways' logs.");
    }

    private static Finding catchingUp(SomeQueues queues) {
        return Finding.warning("catching_up", "Catching up")
                .counting(lateRows(queues))
                .because(lateness(queues) + ", and the backlog is shrinking.")
                .remedy("Nothing, as long as it keeps shrinking.");
    }

    private Finding overdue(SomeQueues queues) {
        String ago = Words.duration(queues.max(QueueStatus::overdueMillis));
        return Finding.warning("scheduled_overdue", "Delayed jobs are overdue")
                .because("A delay in " + queues + " ended " + ago + " ago, and its row is still scheduled.")
                .remedy(
                        now.postgres() == null
                                ? "Look for errors in the gateway's log."
                                : "Look in Postgres for a transaction that locks the row, and for errors in its log.");
    }

    private static Finding failedGroups(SomeQueues queues) {
        long groups = queues.sum(queue -> queue.groups().failed());
        return Finding.warning("groups_failed", "Failed jobs hold their groups")
                .counting(groups)
                .because("In " + queues + ", a job has failed for good in " + Words.count(groups, "group")
                        + " with onFailure: hold, and later jobs wait behind it.")
                .remedy("The queue's groups name each failed job. Retry or remove it, or end its group's hold.");
    }

    private static Finding parked(SomeQueues queues) {
        long rows = queues.sum(queue -> queue.rows().parked());
        return Finding.warning("parked", "Jobs are parked")
                .counting(rows)
                .because(jobsOf(rows, queues) + " could not be delivered.")
                .remedy("Inspect the parked rows, mend their cause, then retry or discard them.");
    }

    private static Finding expired(SomeQueues queues) {
        long rows = queues.sum(queue -> queue.rows().expired());
        return Finding.warning("expired", "Jobs have expired")
                .counting(rows)
                .because(jobsOf(rows, queues) + " outlived maxAge.")
                .remedy("Retry the expired rows that are still wanted, and discard the rest.");
    }

    private static long lateRows(SomeQueues queues) {
        return queues.sum(queue -> queue.late().rows());
    }

    private static String lateness(SomeQueues queues) {
        String jobs = Words.count(lateRows(queues), "late job");
        String age =
                Words.duration(queues.max(queue -> (long) (1000 * queue.late().oldestAgeSeconds())));
        return "The outbox has " + jobs + " of " + queues + ", up to " + age + " old";
    }

    private static String jobsOf(long rows, SomeQueues queues) {
        return Words.count(rows, "job") + " of " + queues;
    }

    static Finding ofInbox(String queue, String refusal) {
        return Finding.critical("inbox_stuck", "An inbox's jobs cannot move")
                .about(Subject.queue(queue))
                .because("Redis refuses to move them: " + refusal
                        + ". They wait in the inbox, where no worker sees them.")
                .remedy("Grant the command, or remove the key of the wrong type. The jobs then move by themselves.");
    }
}
