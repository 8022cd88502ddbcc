package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;
import static java.util.stream.Collectors.toSet;

import dev.forebay.job.IdempotencyWindow;
import dev.forebay.outbox.RecordsInUse;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.List;
import java.util.Objects;
import java.util.Set;

record PostgresRecordsInUse(PostgresOutbox outbox) implements RecordsInUse {
    @Override
    public Future<Set<String>> tokens(List<String> tokens) {
        return outbox.run("named-tokens", column(tokens, String[]::new, token -> token))
                .map(rows -> rows.stream().map(row -> row.getString("token")).collect(toSet()));
    }

    @Override
    public Future<Long> firstArrival(Queue queue, long skew) {
        return outbox.runOnQueue("first-arrival", queue, skew)
                .map(rows -> Objects.requireNonNullElse(Values.only(rows).getLong("first_arrival"), Long.MAX_VALUE));
    }

    @Override
    public Future<Set<Integer>> windows(Queue queue, long skew, long graceMillis, List<IdempotencyWindow> windows) {
        Object keys = column(windows, String[]::new, window -> window.key().digest());
        Object ends = column(windows, Long[]::new, window -> window.key().until());
        Object lengths = column(windows, Long[]::new, IdempotencyWindow::length);
        return outbox.runOnQueue("needed-windows", queue, skew, keys, ends, lengths, graceMillis)
                .map(rows ->
                        rows.stream().map(row -> row.getInteger("place") - 1).collect(toSet()));
    }
}
