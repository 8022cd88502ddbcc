package dev.forebay.drain;

import dev.forebay.job.Job;
import dev.forebay.job.Reason;
import dev.forebay.job.StoredJob;
import dev.forebay.metrics.QueueMetrics;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.outbox.RowState;
import dev.forebay.redis.WriteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What a replayed batch means for its rows. */
final class BatchResults {
    final List<Long> taken = new ArrayList<>();
    final List<ReplayLog.Kept> kept = new ArrayList<>();
    final List<Job> requeued = new ArrayList<>();
    private final List<String> parkedIds = new ArrayList<>();
    private int expired;
    private boolean anyLeft;
    private boolean anyHeld;

    /**
     * A job beyond {@code largestJob} bytes would wait for room for ever, and the queue behind it. With
     * {@code givenUp}, so would any that is not taken.
     */
    BatchResults(
            List<StoredJob> rows,
            Map<Long, WriteResult> placements,
            long largestJob,
            boolean givenUp,
            Predicate<Job> canWaitAside) {
        for (StoredJob row : rows) {
            WriteResult placement = placements.get(row.seq());
            if (placement == WriteResult.HELD && canWaitAside.test(row.job())) {
                kept.add(new ReplayLog.Kept(row.seq(), RowState.SCHEDULED, null));
            } else if (placement != null) {
                add(row, placement, largestJob, givenUp);
            }
        }
    }

    private void add(StoredJob row, WriteResult placement, long largestJob, boolean givenUp) {
        switch (placement) {
            case ENQUEUED -> {
                taken.add(row.seq());
                requeued.add(row.job());
            }
            case DUPLICATE, ALREADY_TAKEN -> taken.add(row.seq());
            case EXPIRED -> {
                kept.add(new ReplayLog.Kept(row.seq(), RowState.EXPIRED, null));
                expired++;
            }
            case WRONG_KEY_TYPE -> park(row, Reason.WRONG_KEY_TYPE);
            case TOO_MANY_PRIORITIES -> park(row, Reason.TOO_MANY_PRIORITIES);
            case HELD -> {
                anyHeld = true;
                keep(row);
            }
            case NOT_TAKEN -> {
                if (givenUp || row.job().size() > largestJob) {
                    park(row, givenUp ? Reason.UNDELIVERABLE : Reason.JOB_TOO_LARGE);
                    return;
                }
                anyLeft = true;
                keep(row);
            }
        }
    }

    private void keep(StoredJob row) {
        if (row.doubt() != null) {
            kept.add(new ReplayLog.Kept(row.seq(), RowState.PENDING, null));
        }
    }

    private void park(StoredJob row, Reason reason) {
        kept.add(new ReplayLog.Kept(row.seq(), RowState.PARKED, reason));
        parkedIds.add(row.job().id());
    }

    boolean changesAnyRow() {
        return !taken.isEmpty() || !kept.isEmpty();
    }

    /** Whether the queue's window, and not Redis's memory, has turned the rest away. */
    boolean isHeld() {
        return anyHeld && !anyLeft;
    }

    boolean isAnyLeft() {
        return anyLeft;
    }

    int requeued() {
        return requeued.size();
    }

    int parked() {
        return parkedIds.size();
    }

    void count(QueueMetrics metrics) {
        long now = System.currentTimeMillis();
        requeued.forEach(job -> metrics.replayedAfter(now - job.arrivedAt()));
        metrics.drained(QueueMetrics.Drained.REQUEUED, requeued.size());
        metrics.drained(QueueMetrics.Drained.DUPLICATE, taken.size() - requeued.size());
        metrics.drained(QueueMetrics.Drained.EXPIRED, expired);
        metrics.drained(QueueMetrics.Drained.PARKED, parkedIds.size());
    }
}
