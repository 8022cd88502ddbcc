package dev.forebay.outbox.postgres;

import dev.forebay.base.Deadline;
import dev.forebay.job.Job;
import dev.forebay.outbox.OutboxWriter;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

record PostgresWriter(PostgresOutbox outbox) implements OutboxWriter {
    @Override
    public Future<Void> probe() {
        return insert("", List.of(), 0, outbox.timeout())
                .compose(none -> outbox.run("probe", Tuple.tuple()))
                .mapEmpty();
    }

    @Override
    public Future<Stored> insert(String queue, List<NewRow> rows, long maxBacklog, long timeout) {
        Tuple arguments = Tuple.tuple()
                .addValue(maxBacklog == Long.MAX_VALUE ? null : maxBacklog)
                .addValue(column(rows, String[]::new, row -> row.state().label()))
                .addValue(column(
                        rows,
                        String[]::new,
                        row -> row.reason() == null ? null : row.reason().label()))
                .addValue(column(rows, String[]::new, row -> row.job().id()))
                .addValue(column(rows, String[]::new, row -> row.job().name()))
                .addValue(column(
                        rows, Buffer[]::new, row -> Buffer.buffer(row.job().data())))
                .addValue(column(rows, String[]::new, row -> row.job().options().json()))
                .addValue(
                        column(rows, Integer[]::new, row -> row.job().options().priority()))
                .addValue(column(rows, Long[]::new, row -> row.job().releaseAt()))
                .addValue(column(rows, Long[]::new, row -> row.job().arrivedAt()))
                .addValue(column(rows, Long[]::new, row -> row.job().eventAt()))
                .addValue(column(
                        rows,
                        String[]::new,
                        row -> row.unconfirmed() == null
                                ? null
                                : row.unconfirmed().token()))
                .addValue(column(
                        rows,
                        Integer[]::new,
                        row -> row.unconfirmed() == null
                                ? null
                                : row.unconfirmed().index()))
                .addValue(column(
                        rows,
                        String[]::new,
                        row -> row.job().mark() == null
                                ? null
                                : row.job().mark().key()))
                .addValue(column(
                        rows,
                        Long[]::new,
                        row -> row.job().mark() == null
                                ? null
                                : row.job().mark().until()))
                .addValue(column(rows, String[]::new, row -> row.job().split()))
                .addValue(column(rows, String[]::new, row -> row.job().error()))
                .addValue(column(rows, String[]::new, row -> row.job().options().group()))
                .addValue(
                        column(rows, Integer[]::new, row -> row.job().options().groupPriority()))
                .addValue(column(rows, Long[]::new, row -> row.job().skew()));
        long deadline = Deadline.now() + timeout;
        // The twin is asked for last, since the Redis can be recognised at any moment.
        return outbox.keyOf(queue)
                .compose(key -> outbox.run(
                        "insert",
                        arguments.addValue(key).addValue(outbox.unmergedOf(queue)),
                        deadline - Deadline.now()))
                .map(result -> {
                    Row stored = result.iterator().next();
                    return new Stored(stored.getInteger(0), stored.getLong(1));
                });
    }

    @Override
    public Future<Void> parkDeadLetters(String queue, List<Job> letters) {
        Tuple arguments = Tuple.of(queue)
                .addValue(column(letters, String[]::new, Job::id))
                .addValue(column(letters, String[]::new, Job::name))
                .addValue(column(letters, Buffer[]::new, job -> Buffer.buffer(job.data())))
                .addValue(column(letters, String[]::new, job -> job.options().json()))
                .addValue(column(letters, Integer[]::new, job -> job.options().priority()))
                .addValue(column(letters, Long[]::new, Job::arrivedAt))
                .addValue(column(
                        letters,
                        String[]::new,
                        job -> Objects.requireNonNull(job.mark()).key()))
                .addValue(column(letters, String[]::new, Job::error));
        return outbox.runOnQueue("park-dead-letters", arguments).mapEmpty();
    }

    private static <T> Object column(List<T> rows, IntFunction<Object[]> type, Function<T, @Nullable Object> value) {
        @Nullable Object[] column = type.apply(rows.size());
        Arrays.setAll(column, i -> value.apply(rows.get(i)));
        return column;
    }
}
