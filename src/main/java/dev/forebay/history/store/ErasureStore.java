package dev.forebay.history.store;

import static dev.forebay.outbox.postgres.Values.column;
import static dev.forebay.outbox.postgres.Values.only;

import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** Deletes events, and remembers those of their jobs that are yet to be removed. */
public record ErasureStore(Tables tables) {
    /** Gives the events that were still there, with all the jobs that they had by then. */
    public Future<Map<Ref, List<JobLink>>> erase(List<StoredEvent> events) {
        return tables.run(
                        "erase",
                        column(events, Long[]::new, StoredEvent::dropAt),
                        column(events, UUID[]::new, event -> event.ref().request()),
                        column(events, Integer[]::new, event -> event.ref().part()))
                .map(rows -> rows.stream().collect(Collectors.toMap(Tables::refOf, Tables::jobsOf)));
    }

    public Future<?> postpone(List<DoomedJob> jobs) {
        return jobs.isEmpty()
                ? Future.succeededFuture()
                : tables.run(
                        "add-erasures",
                        column(jobs, String[]::new, DoomedJob::queue),
                        column(jobs, String[]::new, DoomedJob::id),
                        column(jobs, Long[]::new, DoomedJob::arrivedAt),
                        column(jobs, Long[]::new, DoomedJob::timestamp));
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
