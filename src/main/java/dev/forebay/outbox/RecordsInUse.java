package dev.forebay.outbox;

import dev.forebay.job.IdempotencyWindow;
import dev.forebay.job.UnconfirmedWrite;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Says which of the receipts and marks in Redis the outbox's rows still need. Times are on Redis's clock. */
public final class RecordsInUse {
    private final Outbox outbox;

    public RecordsInUse(Outbox outbox) {
        this.outbox = outbox;
    }

    /** Those of the tokens that some row is in doubt about. */
    public Future<Set<String>> tokens(List<String> tokens) {
        return outbox.run("named-tokens", Tuple.tuple().addArrayOfString(tokens.toArray(String[]::new)))
                .map(rows -> rows.stream().map(row -> row.getString(0)).collect(Collectors.toSet()));
    }

    /** When the first pending row arrived, or the end of time. A row without a skew gets this one. */
    public Future<Long> firstArrival(String queue, long skew) {
        return outbox.runOnQueue("first-arrival", Tuple.of(queue, skew))
                .map(rows -> Objects.requireNonNullElse(rows.iterator().next().getLong(0), Long.MAX_VALUE));
    }

    /** The places in the list of those windows that a row may yet be judged by. */
    public Future<Set<Integer>> marks(String queue, long skew, List<IdempotencyWindow> windows) {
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
