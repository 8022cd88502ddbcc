package dev.forebay.worker;

import dev.forebay.job.FoundJob;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.job.Status;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The job that one wait is for. Others can have its id before and after it, so a job is known by its timestamp, and its
 * ending by its place among the queue's events.
 */
public final class AwaitedJob {
    private static final long CLOCK_ERROR_MILLIS = 20;
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final boolean isLookup;
    private boolean isIdShared = true;
    private long timestamp = UNKNOWN;
    private long addedSince;
    private boolean hasReachedRedis;
    private boolean wasLastSeenInRedis;
    private @Nullable String seenAfterEvent;

    /** The first job that is found with the id, or else the last to have had it. */
    public AwaitedJob() {
        isLookup = true;
    }

    /** The job that has just been added, or the one that it repeats. */
    public AwaitedJob(Job job, Outcome outcome) {
        IdempotencyKey key = job.key();
        isLookup = false;
        isIdShared = job.options().jobId() != null || key != null;
        if (isIdShared && outcome.status() != Status.DUPLICATE) {
            timestamp = job.options().timestampOr(job.arrivedAt());
            // A job with its key's id may repeat any that was added within the key's window.
            long window = key != null && job.options().jobId() == null ? key.until() - job.arrivedAt() : 0;
            addedSince = Math.max(1, job.arrivedAt() - window);
            hasReachedRedis = outcome.status() == Status.ENQUEUED;
            seenAfterEvent = outcome.event();
        }
    }

    /** Until the job is in Redis, an earlier one counts too, since it may turn out to repeat that. */
    boolean is(FoundJob found) {
        return found.timestamp() == timestamp || (found.timestamp() < timestamp && !hasReachedRedis) || !isIdShared;
    }

    /** Whether a later job stands in for this one, of which no ending is known. A lookup shows only one job of an id. */
    boolean mayBeHiddenBy(FoundJob later) {
        return isLookup || (!hasReachedRedis && !later.hasFinished());
    }

    /** For a job that {@link #is} this one. */
    void saw(FoundJob found) {
        if (!isIdShared) {
            return;
        } else if (timestamp == UNKNOWN) {
            timestamp = found.timestamp();
            // A producer may have given it a timestamp that is yet to come.
            addedSince = Math.min(timestamp, System.currentTimeMillis());
        }
        wasLastSeenInRedis = found.lastEvent() != null;
        if (wasLastSeenInRedis) {
            seenAfterEvent = found.lastEvent();
            hasReachedRedis |= found.timestamp() == timestamp;
        }
    }

    /** The id of an event that came before the job's ending, or null if the id's latest event will do. */
    @Nullable
    String endsAfter(long skew) {
        return seenAfterEvent != null || addedSince == 0
                ? seenAfterEvent
                : Math.max(0, addedSince + skew - CLOCK_ERROR_MILLIS) + "-0";
    }

    /** Takes the id's events, the oldest first. It gives nothing if they do not say for certain which ending is the job's. */
    Optional<FoundJob> resultAmong(List<JobEvent> events, long skew) {
        String after = endsAfter(skew);
        if (after == null) {
            return events.stream().reduce((earlier, later) -> later).flatMap(JobEvent::asResult);
        }
        List<JobEvent> since = events.stream()
                .filter(event -> event.beginsOrEndsJob() && event.follows(after))
                .toList();
        List<String> names = since.stream().map(JobEvent::name).toList();
        int added = names.indexOf("added");
        if ((hasReachedRedis && seenAfterEvent != null) || (wasLastSeenInRedis && added < 0)) {
            return since.stream().findFirst().flatMap(JobEvent::asResult);
        }
        return added >= 0 && added == names.lastIndexOf("added")
                ? since.stream().skip(added + 1L).findFirst().flatMap(JobEvent::asResult)
                : Optional.empty();
    }
}
