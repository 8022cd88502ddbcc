package dev.forebay.admin.status;

import static dev.forebay.admin.status.QueueStatus.namesOf;
import static dev.forebay.admin.status.QueueStatus.sum;

import dev.forebay.admin.status.Finding.Kind;
import dev.forebay.base.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What keeps jobs from their workers although the stores may be well. A backlog that policy holds is no finding. */
final class QueueFindings {
    /** As in the alert ForebayScheduledOverdue. */
    private static final long OVERDUE_MILLIS = 60_000;

    private QueueFindings() {}

    static Stream<Finding> of(Snapshot now) {
        Optional<Finding> parked = kept(
                now,
                Kind.warning("parked", "Jobs are parked"),
                queue -> queue.rows().parked(),
                "could not be delivered",
                "Inspect the parked rows, mend their cause, then retry or discard them.");
        Optional<Finding> expired = kept(
                now,
                Kind.warning("expired", "Jobs have expired"),
                queue -> queue.rows().expired(),
                "outlived maxAge",
                "Retry the expired rows that are still wanted, and discard the rest.");
        return Stream.of(Stream.of(paused(now), foreign(now), unknown(now)), ofReplay(now), Stream.of(parked, expired))
                .flatMap(some -> some)
                .flatMap(Optional::stream);
    }

    private static Optional<Finding> paused(Snapshot now) {
        return now.queuesThat(queue -> queue.rows().paused()).map(queues -> {
            long rows = sum(queues, queue -> queue.rows().pending());
            return Kind.warning("replay_paused", "The replay is paused")
                    .ofQueues(
                            namesOf(queues),
                            rows,
                            "Someone paused the replay of " + named(queues)
                                    + (rows > 0 ? ", with " + Words.count(rows, "job") + " waiting." : "."),
                            "Resume it, once the reason for the pause has passed.");
        });
    }

    private static Optional<Finding> foreign(Snapshot now) {
        return now.queuesThat(queue -> queue.destination() != null && queue.waiting() > 0)
                .map(queues -> {
                    QueueStatus first = queues.get(0);
                    long rows = sum(queues, QueueStatus::waiting);
                    return Kind.warning("foreign_backlog", "Jobs wait for another destination")
                            .ofQueues(
                                    namesOf(queues),
                                    rows,
                                    "This gateway leaves " + Words.count(rows, "job") + " of " + named(queues)
                                            + " alone. The rows of " + first.name() + " were stored for "
                                            + first.destination() + ".",
                                    "Start a gateway for that destination, or deliver them here with: forebay outbox adopt "
                                            + first.name());
                });
    }

    private static Optional<Finding> unknown(Snapshot now) {
        return now.queuesThat(queue -> queue.own() == null && queue.destination() == null && queue.waiting() > 0)
                .map(queues -> {
                    long rows = sum(queues, QueueStatus::waiting);
                    return Kind.warning("unknown_backlog", "Jobs wait for an unknown queue")
                            .ofQueues(
                                    namesOf(queues),
                                    rows,
                                    "This gateway's configuration lacks " + named(queues) + ", so it leaves "
                                            + Words.count(rows, "job") + " alone.",
                                    "Add the queue to the configuration, or discard its rows.");
                });
    }

    /** A queue whose store is at fault has that store's finding. */
    private static Stream<Optional<Finding>> ofReplay(Snapshot now) {
        if (!now.isOutboxCurrent()) {
            return Stream.empty();
        }
        Map<String, String> faults = new HashMap<>();
        now.queues().forEach(queue -> faults.compute(queue.name(), (name, none) -> queue.replayFailure()));
        Predicate<QueueStatus> isLate = queue ->
                queue.isBehind() && queue.isUnobstructed() && !queue.rows().paused();
        Predicate<QueueStatus> isShrinking = queue -> queue.rows().isShrinking();
        Predicate<QueueStatus> isFailing = queue -> faults.containsKey(queue.name());
        return Stream.of(
                now.queuesThat(isLate.and(isShrinking.negate()).and(isFailing))
                        .map(queues -> late(
                                Kind.critical("replay_failing", "The replay fails"),
                                queues,
                                ". The replay of " + queues.get(0).name() + " fails with: "
                                        + faults.get(queues.get(0).name()),
                                Remedy.forQueue(String.valueOf(
                                                faults.get(queues.get(0).name())))
                                        + " The replay is tried again by itself.")),
                now.queuesThat(isLate.and(isShrinking.negate()).and(isFailing.negate()))
                        .map(
                                queues -> late(
                                        Kind.warning("replay_behind", "The replay is behind"),
                                        queues,
                                        ", although both stores take writes.",
                                        "If the age keeps rising, flush the queue, and look for its name in the gateways' logs.")),
                now.queuesThat(isLate.and(isShrinking))
                        .map(queues -> late(
                                Kind.warning("catching_up", "Catching up"),
                                queues,
                                ", and the backlog is shrinking.",
                                "Nothing, as long as it keeps shrinking.")),
                overdue(now));
    }

    private static Finding late(Kind kind, List<QueueStatus> queues, String why, String remedy) {
        long rows = sum(queues, queue -> queue.late().rows());
        double oldest = queues.stream()
                .mapToDouble(queue -> queue.late().oldestAgeSeconds())
                .max()
                .orElse(0);
        String late = "The outbox has " + Words.count(rows, "late job") + " of " + named(queues) + ", up to "
                + Words.duration((long) (1000 * oldest)) + " old";
        return kind.ofQueues(namesOf(queues), rows, late + why, remedy);
    }

    private static Optional<Finding> overdue(Snapshot now) {
        return now.queuesThat(queue -> queue.overdueMillis() > OVERDUE_MILLIS)
                .map(queues -> Kind.warning("scheduled_overdue", "Delayed jobs are overdue")
                        .ofQueues(
                                namesOf(queues),
                                null,
                                "A delay in " + named(queues) + " ended "
                                        + Words.duration(queues.stream()
                                                .mapToLong(QueueStatus::overdueMillis)
                                                .max()
                                                .orElse(0))
                                        + " ago, and its row is still scheduled.",
                                "Look in Postgres for a transaction that locks the row, and for errors in its log."));
    }

    private static Optional<Finding> kept(
            Snapshot now, Kind kind, ToLongFunction<QueueStatus> rows, String fate, String remedy) {
        return now.queuesThat(queue -> rows.applyAsLong(queue) > 0)
                .map(queues -> kind.ofQueues(
                        namesOf(queues),
                        sum(queues, rows),
                        Words.count(sum(queues, rows), "job") + " of " + named(queues) + " " + fate + ".",
                        remedy));
    }

    private static String named(List<QueueStatus> queues) {
        return Words.names(namesOf(queues));
    }
}
