package dev.forebay.outbox.disk.file;

import dev.forebay.base.Deadline;
import dev.forebay.outbox.DiskUsage;
import java.io.File;
import java.nio.file.Path;

/** Keeps the folder within its limits, and gives back what the rows no longer need. It is for the thread that writes. */
public final class Space {
    private static final long PAGE_BYTES = 4096;
    private static final long MOST_LOG_BYTES = 4 << 20;
    /** A replay writes too, so inserts leave this much of the file system, or an eighth of a small one. */
    private static final long MOST_MARGIN_BYTES = 32 << 20;

    private static final long MEASURE_MILLIS = 200;
    private static final long QUIET_MILLIS = 1000;
    /** Below this, shrinking the file under traffic is not worth its writes. */
    private static final long WORTHWHILE_BYTES = 32 << 20;

    private final Sql sql;
    private final File folder;
    /** The size at which the log is folded into the database. It may grow to twice that. */
    private final long logBytes;

    private final long maxBytes;
    private final long marginBytes;
    private long changedAt = Deadline.now();
    private long measureAt;
    private long exhaustedUntil = Long.MIN_VALUE;
    /** The room that there was when a job did not fit. */
    private long roomAtRefusal;

    private boolean isTidy;
    private volatile DiskUsage usage = new DiskUsage(0, 0, false, 0, 0);

    Space(Sql sql, Path folder, long maxSize) {
        this.sql = sql;
        this.folder = folder.toFile();
        this.logBytes = Math.min(MOST_LOG_BYTES, Math.min(maxSize, this.folder.getTotalSpace()) / 16);
        this.maxBytes = maxSize - 2 * logBytes;
        this.marginBytes = Math.min(MOST_MARGIN_BYTES, this.folder.getTotalSpace() / 8);
        // A log that keeps its size needs no new blocks, so the replay goes on where another program fills the disk.
        sql.script("PRAGMA wal_autocheckpoint = %d; PRAGMA journal_size_limit = %d"
                .formatted(Math.max(1, logBytes / PAGE_BYTES), 2 * logBytes));
        measure();
    }

    /** The bytes that all rows may take, by {@code maxSize}. */
    public long maxBytes() {
        return maxBytes;
    }

    /** The bytes that new rows may take. */
    public long room() {
        if (Deadline.now() < exhaustedUntil) {
            return 0;
        }
        long free = freeBytes();
        return Math.max(0, Math.min(maxBytes - (fileBytes() - free), free + folder.getUsableSpace() - marginBytes));
    }

    /** Takes whether the last insert had room for all its jobs. */
    public void noteInsert(boolean hadRoom) {
        // One job that is larger than the whole room does not make the disk full.
        roomAtRefusal = hadRoom ? 0 : Math.min(room(), usage.limitBytes() / 10);
        if (!hadRoom && !usage.isFull()) {
            measure();
        }
    }

    /** Safe on any thread. */
    DiskUsage usage() {
        return usage;
    }

    DiskUsage measure() {
        long used = fileBytes() - freeBytes();
        long room = room();
        boolean isFull = room <= roomAtRefusal;
        measureAt = Deadline.now() + MEASURE_MILLIS;
        usage = sql.first(
                        "SELECT sum(pending + scheduled + parked + expired), sum(pending) FROM drains",
                        row -> new DiskUsage(used, used + room, isFull, row.getLong(1), row.getLong(2)))
                .orElseThrow();
        return usage;
    }

    void changed() {
        changedAt = Deadline.now();
        isTidy = false;
        measureAt = Math.min(measureAt, changedAt + MEASURE_MILLIS);
    }

    /** Says that a write has failed for want of space, as under a quota that {@link #room} cannot see. */
    void ranOut() {
        exhaustedUntil = Deadline.now() + QUIET_MILLIS;
        try {
            sql.script("PRAGMA wal_checkpoint(PASSIVE)");
        } catch (DiskFault stillFull) {
            // The write that follows fails too, and says so.
        }
    }

    /** Gives the milliseconds until it has more to do. */
    long tend() {
        if (Deadline.now() < measureAt) {
            return MEASURE_MILLIS;
        }
        boolean isQuiet = Deadline.now() - changedAt > QUIET_MILLIS;
        long used = measure().usedBytes();
        long free = freeBytes();
        if (isQuiet ? free > 0 : free > Math.max(WORTHWHILE_BYTES, 4 * used)) {
            sql.script("PRAGMA incremental_vacuum(%d)".formatted(Math.max(1, logBytes / PAGE_BYTES)));
            // Calls go between the steps.
            measureAt = isQuiet ? 0 : measureAt;
            return isQuiet ? 0 : MEASURE_MILLIS;
        }
        if (isQuiet && !isTidy) {
            isTidy = true;
            sql.script("PRAGMA wal_checkpoint(PASSIVE)");
            if (usage.rows() == 0) {
                sql.script("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 3000");
            }
        }
        measureAt = Deadline.now() + (isQuiet ? QUIET_MILLIS : MEASURE_MILLIS);
        return MEASURE_MILLIS;
    }

    private long fileBytes() {
        return sql.number("PRAGMA page_count") * PAGE_BYTES;
    }

    private long freeBytes() {
        return sql.number("PRAGMA freelist_count") * PAGE_BYTES;
    }
}
