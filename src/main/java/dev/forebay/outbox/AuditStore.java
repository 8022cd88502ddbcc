package dev.forebay.outbox;

import io.vertx.core.Future;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The audit's records, in the order of their requests' ids, which begin with their time. */
public interface AuditStore {
    /** A page ends with the record that takes it past this. */
    long PAGE_BYTES = 2 << 20;

    /** The record is a JSON object, of which a store knows the fields in {@link Filter}, and {@code outcome}. */
    record Entry(UUID ref, String json) {}

    /** A null matches any record. Both bounds are left out. */
    record Filter(
            @Nullable String ref,
            @Nullable String who,
            @Nullable String action,
            @Nullable String queue,
            @Nullable String id,
            UUID above,
            UUID below) {
        public static final Filter ALL =
                new Filter(null, null, null, null, null, boundAt(0), new UUID(Long.MAX_VALUE, 0));
    }

    record Page(List<Entry> entries, boolean more) {}

    /** Lies between the records of that epoch millisecond and those of the one before. */
    static UUID boundAt(long millis) {
        return new UUID(Math.max(0, millis) << 16, 0);
    }

    /**
     * An entry replaces one of the same request only if that is {@code unfinished}, so a call can be repeated. Gives the
     * number of old records that were deleted to make room.
     */
    Future<Integer> add(List<Entry> entries);

    /** Newest first. */
    Future<Page> list(Filter filter, int limit);

    Future<Void> remove(List<UUID> refs);

    /** Deletes up to {@code limit} of the records before the bound, and gives their number. */
    Future<Integer> purge(UUID below, int limit);
}
