package dev.forebay.history.store;

import dev.forebay.job.RequestIds;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Adds to history, and keeps it within its limits. */
public final class RecordingStore {
    /** The refusals of one source that have made way. The name is empty for unknown sources. */
    public record Evicted(String source, long since, long until, long events) {}

    private final Tables tables;
    private final Set<Long> partitions = new HashSet<>();

    public RecordingStore(Tables tables) {
        this.tables = tables;
    }

    /** After a failure it can be called again with the same insert. */
    public Future<?> write(Insert insert) {
        Future<?> partitioned = partitions.containsAll(insert.partitions)
                ? Future.succeededFuture()
                : tables.run("add-partitions", (Object) insert.partitions.toArray(Long[]::new))
                        .onSuccess(added -> partitions.addAll(insert.partitions));
        // A large insert is given the time that it takes at 256 KB a second.
        return partitioned
                .compose(ready ->
                        tables.runWithin(Tables.TIMEOUT_MILLIS + insert.size / 256, "insert", insert.parameters))
                .onFailure(anyPartitionMayBeGone -> partitions.clear());
    }

    public Future<?> expire() {
        partitions.clear();
        return tables.run("expire");
    }

    /** Takes one step towards the limit, and gives nothing once it is kept. */
    public Future<Optional<Evicted>> evict(long maxSize) {
        return tables.run("evict", maxSize)
                .map(rows -> rows.stream()
                        .findFirst()
                        .map(row -> new Evicted(
                                row.getString("refused_at").replaceFirst("/.*", ""),
                                RequestIds.timeOf(UUID.fromString(row.getString("first"))),
                                RequestIds.timeOf(UUID.fromString(row.getString("last"))),
                                row.getLong("events"))));
    }
}
