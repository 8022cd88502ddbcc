package dev.forebay.job;

import dev.forebay.base.Texts;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One unit of work for one queue.
 *
 * @param data valid JSON in UTF-8, never changed after construction
 * @param arrivedAt epoch milliseconds; a delay counts from here, unless the options give a timestamp
 * @param eventAt epoch milliseconds; {@code maxAge} counts from here
 * @param diversion the split and the mirrors that take it, for as long as they last
 * @param skew Redis's clock minus that of the gateway that took it, in milliseconds, if that gateway knew it
 * @param failure why its route could not make it as configured, so that it must be parked, and what it takes to run
 *     the route again
 * @param tenant whose event it was made of. Only the outbox keeps it
 */
@SuppressWarnings("ArrayRecordComponent") // A copy per access would cost more than the rest of the request.
public record Job(
        String id,
        String name,
        byte[] data,
        JobOptions options,
        long arrivedAt,
        long eventAt,
        @Nullable IdempotencyKey key,
        @Nullable Diversion diversion,
        @Nullable Long skew,
        @Nullable Failure failure,
        @Nullable String tenant) {
    public static final int MAX_NAME_LENGTH = 1024;

    /** The error is stored with the row. The reason is null once it is, since a row has its own. */
    public record Failure(@Nullable Reason reason, String error) {}

    /** The ids of the split that takes a job in place of its queue, if one does, and of the mirrors that get a copy. */
    public record Diversion(@Nullable String split, List<String> mirrors) {
        /** Reads what {@link #stored} has written. */
        public static @Nullable Diversion restore(@Nullable String stored) {
            if (stored == null) {
                return null;
            }
            List<String> ids = Texts.words(stored);
            return new Diversion(
                    ids.stream().filter(id -> !id.startsWith("+")).findFirst().orElse(null),
                    ids.stream()
                            .filter(id -> id.startsWith("+"))
                            .map(id -> id.substring(1))
                            .toList());
        }

        /** The ids with spaces between them, and a plus before each mirror's. Outboxes store it. */
        public String stored() {
            return Stream.concat(Stream.ofNullable(split), mirrors.stream().map(id -> "+" + id))
                    .collect(Collectors.joining(" "));
        }
    }

    /** A job that has just arrived, under the id its options give or a new one. */
    public static Job arriving(String name, byte[] data, JobOptions options, long now) {
        String given = options.jobId();
        return new Job(
                given != null ? given : JobIds.fresh(now), name, data, options, now, now, null, null, null, null, null);
    }

    /** The same job, under an id that its repeats will share. */
    public Job keyed(IdempotencyKey with) {
        String shared = options.jobId() != null ? id : with.jobId();
        return new Job(shared, name, data, options, arrivedAt, eventAt, with, diversion, skew, failure, tenant);
    }

    /** The same job, aged from its event. A sender's clock that runs ahead does not make it last longer. */
    public Job occurredAt(long time) {
        return new Job(
                id, name, data, options, arrivedAt, Math.min(time, arrivedAt), key, diversion, skew, failure, tenant);
    }

    /** The epoch millisecond from which a worker may take it. */
    public long dueAt() {
        return options.delay() == 0 ? arrivedAt : options.timestampOr(arrivedAt) + options.delay();
    }

    /** As {@link #dueAt}, on Redis's clock. */
    public long releaseAt() {
        long arrival = arrivedAt + skewOr(0);
        return options.delay() == 0 ? arrival : options.timestampOr(arrival) + options.delay();
    }

    public long skewOr(long assumed) {
        return skew == null ? assumed : skew;
    }

    public Job withSkew(@Nullable Long known) {
        return new Job(id, name, data, options, arrivedAt, eventAt, key, diversion, known, failure, tenant);
    }

    public Job withOptions(JobOptions changed) {
        return new Job(id, name, data, changed, arrivedAt, eventAt, key, diversion, skew, failure, tenant);
    }

    Job withData(byte[] changed) {
        return new Job(id, name, changed, options, arrivedAt, eventAt, key, diversion, skew, failure, tenant);
    }

    public Job ofTenant(@Nullable String owner) {
        return Objects.equals(owner, tenant)
                ? this
                : new Job(id, name, data, options, arrivedAt, eventAt, key, diversion, skew, failure, owner);
    }

    public Job divertedBy(@Nullable Diversion to) {
        return new Job(id, name, data, options, arrivedAt, eventAt, key, to, skew, failure, tenant);
    }

    public @Nullable String split() {
        return diversion == null ? null : diversion.split();
    }

    public @Nullable String storedDiversion() {
        return diversion == null ? null : diversion.stored();
    }

    public Job failedWith(Failure cause) {
        return new Job(id, name, data, options, arrivedAt, eventAt, key, diversion, skew, cause, tenant);
    }

    public @Nullable String error() {
        return failure == null ? null : failure.error;
    }

    public boolean exceedsSizeLimit() {
        return options.sizeLimit() > 0 && data.length > options.sizeLimit();
    }

    /** Its size, with an allowance for the memory and the time that a flow's children take in Redis. */
    public long weight() {
        return size() + 1000L * options.children();
    }

    /** Roughly the bytes that the job takes in a batch. */
    public int size() {
        return data.length
                + id.length()
                + name.length()
                + options.json().length()
                + (failure == null ? 0 : failure.error.length());
    }
}
