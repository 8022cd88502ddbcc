package dev.forebay.outbox.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.DrainControls;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;

record PostgresControls(PostgresOutbox outbox) implements DrainControls {
    @Override
    public Future<Void> setPaused(String queue, boolean paused) {
        return outbox.runOnQueue("set-paused", queue, paused).mapEmpty();
    }

    @Override
    public Future<Start> beginFlush(Queue queue) {
        return outbox.searchOnQueue("begin-flush", queue)
                .map(Values::only)
                .map(row -> new Start(
                        queue,
                        row.getLong("last_seq"),
                        row.getOffsetDateTime("started_at").toInstant(),
                        row.getLong("requeued"),
                        row.getLong("duplicates")));
    }

    @Override
    public Future<Headway> headway(Start flush) {
        return outbox.searchOnQueue("flush-head", flush.queue(), flush.lastSeq())
                .map(Values::only)
                .map(row -> new Headway(row.getLong("first_seq"), row.getLong("requeued")));
    }

    @Override
    public Future<Void> endFlush(Start flush) {
        return outbox.runOnQueue("end-flush", flush.queue(), flush.lastSeq()).mapEmpty();
    }

    @Override
    public Future<Results> results(Start flush) {
        return outbox.searchOnQueue("flush-results", flush.queue(), flush.lastSeq(), flush.at())
                .map(Values::only)
                .map(row -> new Results(
                        row.getLong("requeued") - flush.requeued(),
                        row.getLong("duplicates") - flush.duplicates(),
                        row.getLong("parked"),
                        row.getLong("expired"),
                        row.getLong("waiting")));
    }

    @Override
    public Future<Adoption> adopt(Backlog foreign, boolean force, Instant now) {
        Queue queue = requireNonNull(foreign.queue());
        // A delayed job waits in the outbox if its new queue has no place for it.
        Instant dueBy = queue.has(Feature.DELAYS) ? null : now;
        return outbox.searchOnQueue(
                        "destinations/adopt", queue, foreign.key(), PostgresOutbox.MOVED_AT_ONCE, force, dueBy)
                .map(Values::only)
                .map(row -> new Adoption(row.getLong("moved"), row.getBoolean("has_more"), row.getLong("remaining")));
    }
}
