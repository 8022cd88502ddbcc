package dev.forebay.outbox;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One event loop's way into the outbox's tables. It sends nothing before they have been migrated. */
public final class Outbox {
    private final Postgres postgres;
    private final Destinations destinations;

    Outbox(Postgres postgres, Destinations destinations) {
        this.postgres = postgres;
        this.destinations = destinations;
    }

    /** Migrates the tables if need be, and opens them to all of the gateway's event loops. */
    public Future<Void> open() {
        return new Migrator(postgres)
                .migrate()
                .compose(version -> postgres.run("destinations/identity", Tuple.tuple()))
                .onSuccess(rows -> destinations.opened(rows.iterator().next().getString(0)))
                .mapEmpty();
    }

    /** Completes once there is a connection, for which a first call might not have the time. */
    public Future<Void> connect() {
        return postgres.connect();
    }

    /** For callers that come seldom and cannot wait for a handshake. */
    public void stayConnected() {
        postgres.stayConnected();
    }

    public boolean isOpen() {
        return !id().isEmpty();
    }

    String id() {
        return destinations.outboxId();
    }

    long timeout() {
        return postgres.timeout();
    }

    Future<RowSet<Row>> run(String statement, Tuple arguments) {
        return run(statement, arguments, timeout());
    }

    Future<RowSet<Row>> run(String statement, Tuple arguments, long timeout) {
        return isOpen()
                ? postgres.run(statement, arguments, timeout)
                : Future.failedFuture(new OutboxFailure(new IllegalStateException("not reached yet"), false));
    }

    Future<RowSet<Row>> runOnQueue(String statement, Tuple arguments) {
        return runOnQueue(statement, arguments, timeout());
    }

    /** The first argument names a queue or a backlog, and the statement gets that backlog's key in its place. */
    Future<RowSet<Row>> runOnQueue(String statement, Tuple arguments, long timeout) {
        long deadline = Deadline.now() + timeout;
        return keyOf(arguments.getString(0)).compose(key -> {
            Tuple withKey = Tuple.of(key);
            for (int i = 1; i < arguments.size(); i++) {
                withKey.addValue(arguments.getValue(i));
            }
            return run(statement, withKey, deadline - Deadline.now());
        });
    }

    /** For a queue's name, or a backlog's label. */
    Future<String> keyOf(String label) {
        return destinations.keyOf(this, label);
    }

    @Nullable
    String twinOf(String label) {
        return destinations.twinOf(label);
    }

    /** Reads each row together with the backlog that its column {@code queue} names. */
    <T> Future<List<T>> withBacklogs(RowSet<Row> rows, BiFunction<Backlog, Row, T> reader) {
        return backlogs(rows.stream().map(row -> row.getString("queue")).toList())
                .map(backlogs -> rows.stream()
                        .map(row -> reader.apply(requireNonNull(backlogs.get(row.getString("queue"))), row))
                        .toList());
    }

    Future<Map<String, Backlog>> backlogs(Collection<String> keys) {
        return destinations.backlogs(this, keys);
    }
}
