package dev.forebay.outbox.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.config.store.PostgresConfig;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.DestinationStore;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.DrainControls;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.outbox.RecordsInUse;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.outbox.SplitStore;
import dev.forebay.outbox.postgres.connection.Postgres;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One event loop's way into the outbox's tables. It sends nothing before they have been migrated. */
public final class PostgresOutbox implements Outbox {
    /** How many rows one statement moves to another backlog. */
    static final int MOVED_AT_ONCE = 5000;

    private final String lockOwner = UUID.randomUUID().toString();
    private final Postgres postgres;
    private final Destinations destinations;

    private PostgresOutbox(Postgres postgres, Destinations destinations) {
        this.postgres = postgres;
        this.destinations = destinations;
    }

    public static Outbox.Factory at(PostgresConfig config) {
        return (vertx, role, connections, destinations) ->
                new PostgresOutbox(new Postgres(vertx, config, role, connections), destinations);
    }

    @Override
    public Future<Void> open() {
        return new Migrator(postgres)
                .migrate()
                .compose(version -> postgres.run("destinations/identity", Tuple.tuple()))
                .onSuccess(rows -> destinations.opened(rows.iterator().next().getString(0)))
                .mapEmpty();
    }

    @Override
    public Future<Void> connect() {
        return postgres.connect();
    }

    @Override
    public void stayConnected() {
        postgres.stayConnected();
    }

    @Override
    public boolean isOpen() {
        return !id().isEmpty();
    }

    @Override
    public OutboxWriter writer() {
        return new PostgresWriter(this);
    }

    @Override
    public OutboxCounts counts() {
        return new PostgresCounts(this);
    }

    @Override
    public ReplayLog replayLog() {
        return new PostgresReplayLog(this, lockOwner);
    }

    @Override
    public BatchSelector selector() {
        return new PostgresSelector(this, () -> 0);
    }

    @Override
    public DeferredJobs jobs() {
        return new PostgresJobs(this);
    }

    @Override
    public OutboxRows rows() {
        return new PostgresRows(this);
    }

    @Override
    public DrainControls controls() {
        return new PostgresControls(this);
    }

    @Override
    public GroupStore groups() {
        return new PostgresGroups(this);
    }

    @Override
    public SplitStore splits() {
        return new PostgresSplits(this);
    }

    @Override
    public RecordsInUse recordsInUse() {
        return new PostgresRecordsInUse(this);
    }

    @Override
    public DestinationStore destinations() {
        return new PostgresDestinations(this);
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
                : Future.failedFuture(new OutboxFailure("not reached yet", false, false));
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
    String unmergedOf(String label) {
        return destinations.unmergedOf(label);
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
