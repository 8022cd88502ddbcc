package dev.forebay.history.store;

import static dev.forebay.outbox.postgres.Values.column;
import static dev.forebay.outbox.postgres.Values.only;

import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.UUID;

/** Deletes events, and remembers those of their jobs that are yet to be removed. */
public record ErasureStore(Tables tables) {
    /** Gives the number of events that were still there. */
    public Future<Long> erase(List<StoredEvent> events, List<DoomedJob> left) {
        return tables.run(
                        "erase",
                        column(events, Long[]::new, StoredEvent::dropAt),
                        column(events, UUID[]::new, event -> event.ref().request()),
                        column(events, Integer[]::new, event -> event.ref().part()),
                        column(left, String[]::new, DoomedJob::queue),
                        column(left, String[]::new, DoomedJob::id),
                        column(left, Long[]::new, DoomedJob::arrivedAt),
                        column(left, Long[]::new, DoomedJob::timestamp))
                .map(rows -> only(rows).getLong("erased"));
    }

    /** Gives the jobs that were tried longest ago. */
    public Future<List<DoomedJob>> take(int limit) {
        return tables.run("take-erasures", limit)
                .map(rows -> rows.stream().map(ErasureStore::jobOf).toList());
    }

    public Future<?> forget(List<DoomedJob> jobs) {
        return jobs.isEmpty()
                ? Future.succeededFuture()
                : tables.run(
                        "end-erasures",
                        column(jobs, String[]::new, DoomedJob::queue),
                        column(jobs, String[]::new, DoomedJob::id),
                        column(jobs, Long[]::new, DoomedJob::arrivedAt));
    }

    public Future<Long> count() {
        return tables.run("count-erasures").map(rows -> only(rows).getLong("jobs"));
    }

    private static DoomedJob jobOf(Row row) {
        return new DoomedJob(
                row.getString("queue"),
                row.getString("job_id"),
                row.getLong("arrived_at"),
                row.getLong("timestamp"),
                false);
    }
}
