package dev.forebay.outbox.postgres;

import dev.forebay.job.IdempotencyWindow;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.outbox.RecordsInUse;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

record PostgresRecordsInUse(PostgresOutbox outbox) implements RecordsInUse {
    @Override
    public Future<Set<String>> tokens(List<String> tokens) {
        return outbox.run("named-tokens", Tuple.tuple().addArrayOfString(tokens.toArray(String[]::new)))
                .map(rows -> rows.stream().map(row -> row.getString(0)).collect(Collectors.toSet()));
    }

    @Override
    public Future<Long> firstArrival(String queue, long skew) {
        return outbox.runOnQueue("first-arrival", Tuple.of(queue, skew))
                .map(rows -> Objects.requireNonNullElse(rows.iterator().next().getLong(0), Long.MAX_VALUE));
    }

    @Override
    public Future<Set<Integer>> windows(String queue, long skew, List<IdempotencyWindow> windows) {
        Tuple arguments = Tuple.of(
                queue,
                skew,
                windows.stream().map(window -> window.mark().key()).toArray(String[]::new),
                windows.stream().map(window -> window.mark().until()).toArray(Long[]::new),
                windows.stream().map(IdempotencyWindow::length).toArray(Long[]::new),
                UnconfirmedWrite.RECEIPT_GRACE.toMillis());
        return outbox.runOnQueue("needed-marks", arguments)
                .map(rows -> rows.stream().map(row -> row.getInteger(0) - 1).collect(Collectors.toSet()));
    }
}
