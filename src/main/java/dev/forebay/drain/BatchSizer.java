package dev.forebay.drain;

import dev.forebay.job.StoredJob;
import dev.forebay.redis.BatchLimits;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How much one backlog's next batch may carry, and for how long, as its last ones have fared. */
final class BatchSizer {
    private static final int SHRINK_BY = 4;
    private static final long LARGE_ROW_BYTES = 8 << 20;
    /** The slowest link that a batch is given time for, in bytes a millisecond, after each further failure. */
    private static final List<Long> SPEEDS = List.of(Long.MAX_VALUE, 4096L, 1024L, 256L, 64L);

    private final long baseTimeout;
    private final Map<Long, Integer> strikes = new HashMap<>();
    private int maxRows = BatchLimits.JOBS;
    private int slowness;

    /** Nobody waits for a replay, and its batches are the largest, so it has twice the time of a direct write. */
    BatchSizer(Duration writeTimeout) {
        this.baseTimeout = 2 * writeTimeout.toMillis();
    }

    /** The outbox counts a flow as one row, so the batch ends with the one whose children fill it. */
    static List<StoredJob> withFewChildren(List<StoredJob> rows) {
        int kept = 0;
        for (int children = 0; kept < rows.size() && children < BatchLimits.JOBS; kept++) {
            children += rows.get(kept).job().options().children();
        }
        return rows.subList(0, kept);
    }

    int maxRows() {
        return maxRows;
    }

    long timeoutFor(List<StoredJob> rows) {
        if (rows.size() != 1) {
            return baseTimeout;
        }
        StoredJob row = rows.get(0);
        int step = Math.max(slowness, strikes.getOrDefault(row.seq(), 0));
        return baseTimeout + row.job().size() / SPEEDS.get(Math.min(step, SPEEDS.size() - 1));
    }

    /** Allows for a large row, since a row's size is not known until it has been read. */
    long extraTimeToRead() {
        return LARGE_ROW_BYTES / SPEEDS.get(slowness);
    }

    long timeoutToSettle() {
        return baseTimeout;
    }

    void arrived(List<StoredJob> rows, long tookMillis) {
        if (!strikes.isEmpty()) {
            rows.forEach(row -> strikes.remove(row.seq()));
        }
        if (tookMillis < baseTimeout / 2) {
            maxRows = Math.min(BatchLimits.JOBS, 2 * maxRows);
            slowness = Math.max(0, slowness - 1);
        }
    }

    /** After a batch of several rows the next has fewer. After a lone row, the next gets more time. */
    void failed(int rows) {
        maxRows = Math.max(1, rows / SHRINK_BY);
        if (rows == 1) {
            slowness = Math.min(SPEEDS.size() - 1, slowness + 1);
        }
    }

    /** Counts a try in which a lone row did not reach a Redis that answers. Gives whether that was its last. */
    boolean strike(StoredJob row) {
        return strikes.merge(row.seq(), 1, Integer::sum) >= SPEEDS.size() && strikes.remove(row.seq()) != null;
    }
}
