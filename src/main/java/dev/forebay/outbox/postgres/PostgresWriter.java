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
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

record PostgresWriter(PostgresOutbox outbox, int concurrency) implements OutboxWriter {
    /** The SQL states for a lock that was not had in time, and for a deadlock. */
    private static final Set<String> BUSY = Set.of("55P03", "40P01");

    @Override
    public Future<Void> probe() {
        return insert(List.of(), outbox.timeout())
                .compose(none -> outbox.run("probe"))
                .mapEmpty();
    }

    @Override
    public Future<List<Result>> insert(List<Part> parts, long timeout) {
        return store("insert", parts, Job::releaseAt, timeout);
    }

    /** Runs a statement whose first parameters are those of insert.sql. */
    Future<List<Result>> store(
            String statement, List<Part> parts, ToLongFunction<Job> releaseAt, long timeout, Object... others) {
        List<Queue> queues = parts.stream().map(Part::queue).toList();
        // The unmerged backlogs are asked for last, since a Redis can be recognised at any moment.
        Future<Tuple> backlogs = outbox.keysOf(queues)
                .map(keys -> Tuple.of(
                        keys.toArray(String[]::new), column(queues, String[]::new, outbox.destinations::unmergedOf)));
        List<NewRow> rows = parts.stream().flatMap(part -> part.rows().stream()).toList();
        List<Job> jobs = rows.stream().map(NewRow::job).toList();
        Stream<Object> columns = Stream.of(
                column(parts, Long[]::new, part -> part.maxBacklog() == Long.MAX_VALUE ? null : part.maxBacklog()),
                column(parts, Integer[]::new, part -> part.rows().size()),
                column(rows, String[]::new, NewRow::state),
                column(rows, String[]::new, NewRow::reason),
                column(jobs, String[]::new, Job::id),
                column(jobs, String[]::new, Job::name),
                column(jobs, Buffer[]::new, PostgresWriter::bodyOf),
                column(jobs, String[]::new, job -> job.options().json()),
                column(jobs, Integer[]::new, job -> job.options().priority()),
                column(jobs, Long[]::new, releaseAt::applyAsLong),
                column(jobs, Long[]::new, Job::arrivedAt),
                column(jobs, Long[]::new, Job::eventAt),
                column(rows, String[]::new, row -> field(row.unconfirmed(), UnconfirmedWrite::token)),
                column(rows, Integer[]::new, row -> field(row.unconfirmed(), UnconfirmedWrite::index)),
                column(jobs, String[]::new, job -> field(job.key(), IdempotencyKey::digest)),
                column(jobs, Long[]::new, job -> field(job.key(), IdempotencyKey::until)),
                column(jobs, String[]::new, Job::storedDiversion),
                column(jobs, String[]::new, Job::error),
                column(jobs, String[]::new, job -> job.options().group()),
                column(jobs, Integer[]::new, job -> job.options().groupPriority()),
                column(jobs, Long[]::new, Job::skew),
                // Postgres fills a short array up with nulls.
                column(
                        jobs.stream().anyMatch(job -> job.tenant() != null) ? jobs : List.of(),
                        String[]::new,
                        Job::tenant));
        return outbox.onBacklog(
                        timeout,
                        statement,
                        backlogs,
                        Stream.concat(columns, Stream.of(others)).toArray())
                .map(results -> results.stream().map(PostgresWriter::resultOf).toList());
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
                        column(letters, Buffer[]::new, PostgresWriter::bodyOf),
                        column(letters, String[]::new, job -> job.options().json()),
                        column(letters, Integer[]::new, job -> job.options().priority()),
                        column(letters, Long[]::new, Job::arrivedAt),
                        column(keys, String[]::new, IdempotencyKey::digest),
                        column(letters, String[]::new, Job::error))
                .mapEmpty();
    }

    private static Result resultOf(Row row) {
        String state = row.getString("error_state");
        return state == null
                ? new Stored(row.getInteger("stored"), row.getLong("last_seq"))
                : new Refused(row.getString("error_message") + " (" + state + ")", BUSY.contains(state));
    }

    static Buffer bodyOf(Job job) {
        return Values.wrapped(job.data());
    }

    private static <T> @Nullable Object field(@Nullable T whole, Function<T, Object> field) {
        return whole == null ? null : field.apply(whole);
    }
}
