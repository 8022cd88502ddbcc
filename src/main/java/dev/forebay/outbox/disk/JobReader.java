package dev.forebay.outbox.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Reason;
import dev.forebay.job.StoredJob;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.disk.file.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads rows as jobs, up to a number of them and of bytes. A row that is not as it was stored is parked instead. */
final class JobReader {
    /** The data of {@link #WITHOUT_DATA} is empty, and it has neither a checksum nor a tenant. */
    private static final String COLUMNS = """
            SELECT seq, coalesce(turn, seq), job_id, name, opts, arrived_at, event_at, forced, dedup_key, dedup_until,
                   split, skew, token, token_index, error,\s""";

    static final String WITH_DATA = COLUMNS + "checksum, data, tenant FROM outbox ";
    static final String WITHOUT_DATA = COLUMNS + "NULL, x'', NULL FROM outbox ";

    private static final Logger LOG = LoggerFactory.getLogger(JobReader.class);
    /** A disk cannot see a split end. Redis sends a late job of one back to its queue for twice this long. */
    private static final long SPLIT_MILLIS = Duration.ofHours(12).toMillis();

    private final Sql sql;
    private final long now;
    private final Map<String, JobOptions> options = new HashMap<>();
    private int rowsLeft;
    private long bytesLeft;

    JobReader(Sql sql, long now, int maxRows, long maxBytes) {
        this.sql = sql;
        this.now = now;
        this.rowsLeft = maxRows;
        this.bytesLeft = maxBytes;
    }

    static long checksumOf(String id, String name, String options, byte[] data) {
        CRC32C sum = new CRC32C();
        sum.update((id + name).getBytes(UTF_8));
        sum.update(data);
        return sum.getValue() ^ checksumOf(options);
    }

    /** The options' share of a checksum, which can be exchanged without reading the data. */
    static long checksumOf(String options) {
        CRC32C sum = new CRC32C();
        sum.update(options.getBytes(UTF_8));
        return sum.getValue();
    }

    boolean hasRoom() {
        return rowsLeft > 0 && bytesLeft > 0;
    }

    /** The query starts with {@link #WITH_DATA} or {@link #WITHOUT_DATA}. */
    List<StoredJob> read(String query, @Nullable Object... arguments) {
        List<StoredJob> jobs = new ArrayList<>();
        List<Long> damaged = new ArrayList<>();
        if (hasRoom()) {
            sql.each(query, row -> take(row, jobs, damaged), arguments);
        }
        damaged.forEach(this::park);
        return jobs;
    }

    /** Every replayed job passes through here, so the columns go by their place. */
    private boolean take(ResultSet row, List<StoredJob> jobs, List<Long> damaged) throws SQLException {
        long seq = row.getLong(1);
        String id = String.valueOf(row.getString(3));
        String name = String.valueOf(row.getString(4));
        String opts = String.valueOf(row.getString(5));
        byte[] data = Objects.requireNonNullElse(row.getBytes(17), new byte[0]);
        long checksum = row.getLong(16);
        rowsLeft--;
        if (!row.wasNull() && checksum != checksumOf(id, name, opts, data)) {
            damaged.add(seq);
            return hasRoom();
        }
        long arrivedAt = row.getLong(6);
        String key = row.getString(9);
        long skew = row.getLong(12);
        boolean hasSkew = !row.wasNull();
        String token = row.getString(13);
        String error = row.getString(15);
        Job job = new Job(
                id,
                name,
                data,
                options.computeIfAbsent(opts, JobOptions::restore),
                arrivedAt,
                // No maxAge catches up with a forced row.
                row.getBoolean(8) ? Outbox.END_OF_TIME.toEpochMilli() : row.getLong(7),
                key == null ? null : new IdempotencyKey(key, row.getLong(10)),
                now - arrivedAt < SPLIT_MILLIS ? Job.Diversion.restore(row.getString(11)) : null,
                hasSkew ? skew : null,
                error == null ? null : new Job.Failure(null, error),
                row.getString(18));
        jobs.add(new StoredJob(
                seq, row.getLong(2), job, token == null ? null : new UnconfirmedWrite(token, row.getInt(14))));
        bytesLeft -= data.length;
        return hasRoom();
    }

    private void park(long seq) {
        LOG.error("The row {} of the disk outbox is damaged, and is parked", seq);
        sql.update("""
                UPDATE outbox SET state = 'parked', reason = ?, stored_at = ?, token = NULL, token_index = NULL,
                                  opts = iif(json_valid(opts), opts, '{}')
                WHERE seq = ?""", Reason.DAMAGED, now, seq);
    }
}
