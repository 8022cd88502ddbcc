package dev.forebay.history.store;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.routing.JobResult;
import org.jspecify.annotations.Nullable;

/**
 * A job that an event has made. It is stored as JSON, under these names.
 *
 * @param status what intake answered
 * @param timestamp the one that its options give, or 0
 * @param replayedAt the epoch millisecond at which a replay made it, or 0
 * @param isRepeatedReplay whether it is a duplicate only of an earlier try of the same replay
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonIgnoreProperties(ignoreUnknown = true)
public record JobLink(
        String queue,
        String route,
        String id,
        String status,
        @Nullable String reason,
        long timestamp,
        long replayedAt,
        boolean isRepeatedReplay) {
    /** The result must be that of a route's job. */
    public static JobLink of(JobResult result, long replayedAt, boolean isRepeatedReplay) {
        Reason reason = result.outcome().reason();
        return new JobLink(
                requireNonNull(result.queue()),
                requireNonNull(result.route()),
                requireNonNull(result.id()),
                result.status().label(),
                reason == null ? null : reason.label(),
                result.timestamp(),
                replayedAt,
                isRepeatedReplay);
    }

    public boolean was(Status answered) {
        return status.equals(answered.label());
    }

    public long arrivalFor(Ref event) {
        return replayedAt == 0 ? event.receivedAt() : replayedAt;
    }

    /** That of the job in its store, which tells it from others with its id. Null if it is another arrival's. */
    public @Nullable Long timestampFor(Ref event) {
        return was(Status.DUPLICATE) ? null : Long.valueOf(timestamp == 0 ? arrivalFor(event) : timestamp);
    }
}
