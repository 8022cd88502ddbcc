package dev.forebay.outbox.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.DrainControls;
import dev.forebay.outbox.postgres.connection.Postgres;
import dev.forebay.queue.Feature;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.ZoneOffset;

record PostgresControls(PostgresOutbox outbox) implements DrainControls {
    @Override
    public Future<Void> setPaused(String queue, boolean paused) {
        return outbox.runOnQueue("set-paused", Tuple.of(queue, paused)).mapEmpty();
    }

    @Override
    public Future<Start> beginFlush(String queue) {
        return one("begin-flush", Tuple.of(queue))
                .map(row -> new Start(queue, row.getLong(0), row.getOffsetDateTime(1), row.getLong(2), row.getLong(3)));
    }

    @Override
    public Future<Headway> headway(Start flush) {
        return one("flush-head", Tuple.of(flush.queue(), flush.lastSeq()))
                .map(row -> new Headway(row.getLong(0), row.getLong(1)));
    }

    @Override
    public Future<Void> endFlush(Start flush) {
        return outbox.runOnQueue("end-flush", Tuple.of(flush.queue(), flush.lastSeq()))
                .mapEmpty();
    }

    @Override
    public Future<Results> results(Start flush) {
        return one("flush-results", Tuple.of(flush.queue(), flush.lastSeq(), flush.at()))
                .map(row -> new Results(
                        row.getLong(0) - flush.requeued(),
                        row.getLong(1) - flush.duplicates(),
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4)));
    }

    @Override
    public Future<Adoption> adopt(Backlog foreign, boolean force, Instant now) {
        // A delayed job waits in the outbox if its new queue has no place for it.
        boolean holdsDelays = !requireNonNull(foreign.queue()).has(Feature.DELAYS);
        Tuple arguments = Tuple.of(
                Backlog.queueOf(foreign.key()),
                foreign.key(),
                PostgresOutbox.MOVED_AT_ONCE,
                force,
                holdsDelays ? now.atOffset(ZoneOffset.UTC) : null);
        return outbox.runOnQueue("destinations/adopt", arguments, Postgres.SEARCH_MILLIS)
                .map(rows -> rows.iterator().next())
                .map(row -> new Adoption(row.getLong(0), row.getBoolean(1), row.getLong(2)));
    }

    private Future<Row> one(String statement, Tuple arguments) {
        return outbox.runOnQueue(statement, arguments, Postgres.SEARCH_MILLIS)
                .map(rows -> rows.iterator().next());
    }
}
