package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;
import static java.util.Objects.requireNonNull;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

record PostgresWriter(PostgresOutbox outbox) implements OutboxWriter {
    @Override
    public Future<Void> probe() {
        return insertInto(Future.succeededFuture(Tuple.of("", (Object) null)), List.of(), 0, outbox.timeout())
                .compose(none -> outbox.run("probe"))
                .mapEmpty();
    }

    @Override
    public Future<Stored> insert(Queue queue, List<NewRow> rows, long maxBacklog, long timeout) {
        // The unmerged backlog is asked for last, since the Redis can be recognised at any moment.
        Future<Tuple> backlog = outbox.keyOf(queue).map(key -> Tuple.of(key, outbox.destinations.unmergedOf(queue)));
        return insertInto(backlog, rows, maxBacklog, timeout);
    }

    private Future<Stored> insertInto(Future<Tuple> backlog, List<NewRow> rows, long maxBacklog, long timeout) {
        List<Job> jobs = rows.stream().map(NewRow::job).toList();
        return outbox.onBacklog(
                        timeout,
                        "insert",
                        backlog,
                        maxBacklog == Long.MAX_VALUE ? null : maxBacklog,
                        column(rows, String[]::new, NewRow::state),
                        column(rows, String[]::new, NewRow::reason),
                        column(jobs, String[]::new, Job::id),
                        column(jobs, String[]::new, Job::name),
                        column(jobs, Buffer[]::new, job -> Buffer.buffer(job.data())),
                        column(jobs, String[]::new, job -> job.options().json()),
                        column(jobs, Integer[]::new, job -> job.options().priority()),
                        column(jobs, Long[]::new, Job::releaseAt),
                        column(jobs, Long[]::new, Job::arrivedAt),
                        column(jobs, Long[]::new, Job::eventAt),
                        column(rows, String[]::new, row -> part(row.unconfirmed(), UnconfirmedWrite::token)),
                        column(rows, Integer[]::new, row -> part(row.unconfirmed(), UnconfirmedWrite::index)),
                        column(jobs, String[]::new, job -> part(job.key(), IdempotencyKey::digest)),
                        column(jobs, Long[]::new, job -> part(job.key(), IdempotencyKey::until)),
                        column(jobs, String[]::new, Job::split),
                        column(jobs, String[]::new, Job::error),
                        column(jobs, String[]::new, job -> job.options().group()),
                        column(jobs, Integer[]::new, job -> job.options().groupPriority()),
                        column(jobs, Long[]::new, Job::skew))
                .map(Values::only)
                .map(row -> new Stored(row.getInteger("stored"), row.getLong("last_seq")));
    }

    @Override
    public Future<Void> parkDeadLetters(Queue queue, List<Job> letters) {
        List<IdempotencyKey> keys =
                letters.stream().map(job -> requireNonNull(job.key())).toList();
        return outbox.runOnQueue(
                        "park-dead-letters",
                        queue,
                        column(letters, String[]::new, Job::id),
                        column(letters, String[]::new, Job::name),
                        column(letters, Buffer[]::new, job -> Buffer.buffer(job.data())),
                        column(letters, String[]::new, job -> job.options().json()),
                        column(letters, Integer[]::new, job -> job.options().priority()),
                        column(letters, Long[]::new, Job::arrivedAt),
                        column(keys, String[]::new, IdempotencyKey::digest),
                        column(letters, String[]::new, Job::error))
                .mapEmpty();
    }

    private static <T> @Nullable Object part(@Nullable T whole, Function<T, Object> part) {
        return whole == null ? null : part.apply(whole);
    }
}
