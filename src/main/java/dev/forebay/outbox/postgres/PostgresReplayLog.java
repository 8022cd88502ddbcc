package dev.forebay.outbox.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.outbox.postgres.connection.Postgres;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

record PostgresReplayLog(PostgresOutbox outbox, String owner) implements ReplayLog {
    @Override
    public Future<Position> read(String key) {
        return outbox.run("read-drain", Tuple.of(key, owner)).map(rows -> {
            if (rows.size() == 0) {
                return new Position(0, false, null, null);
            }
            Row row = rows.iterator().next();
            Batch open = row.getValue(4) == null
                    ? null
                    : new Batch(row.getLong(2), row.getString(3), List.of(row.getArrayOfLongs(4)));
            return new Position(row.getLong(0), row.getBoolean(1), open, row.getLong(5));
        });
    }

    @Override
    public Future<Optional<Batch>> open(
            Queue queue, String key, @Nullable Long revision, boolean onlySettles, List<Long> rows) {
        String record = ":" + outbox.id() + key.substring(queue.name().length());
        boolean hasLimits = queue.config().release().groups() != null;
        return outbox.run(
                        "open-batch",
                        Tuple.of(key, owner, revision, record, rows.toArray(Long[]::new), hasLimits, onlySettles))
                .map(opened -> opened.stream().findFirst().map(row -> new Batch(row.getLong(0), record, rows)));
    }

    @Override
    public Future<Boolean> confirm(String key, Batch batch) {
        return outbox.run("confirm-batch", Tuple.of(key, batch.number())).map(rows -> rows.rowCount() == 1);
    }

    @Override
    public Future<Optional<Position>> close(
            Queue queue, String key, Batch batch, List<Long> taken, int requeued, List<Kept> kept) {
        Tuple arguments = Tuple.of(
                key,
                batch.number(),
                taken.toArray(Long[]::new),
                kept.stream().map(Kept::seq).toArray(Long[]::new),
                kept.stream().map(row -> row.state().label()).toArray(String[]::new),
                kept.stream()
                        .map(row -> row.reason() == null ? null : row.reason().label())
                        .toArray(String[]::new),
                requeued,
                PostgresGroups.limitsOf(queue));
        return outbox.run("close-batch", arguments)
                .map(closed -> closed.stream()
                        .findFirst()
                        .map(row -> new Position(row.getLong(0), false, null, row.getLong(1))));
    }

    @Override
    public Future<Void> renumber(String key, Batch batch, long highestInRedis) {
        return outbox.run("renumber-batch", Tuple.of(key, batch.number(), highestInRedis))
                .mapEmpty();
    }

    @Override
    public Future<Integer> expire(String key, Instant happenedBefore, long assumedSkew) {
        return outbox.run("expire", Tuple.of(key, happenedBefore.atOffset(ZoneOffset.UTC), assumedSkew))
                .map(RowSet::rowCount);
    }

    @Override
    public Future<Void> wake(String key, Instant dueBy) {
        return outbox.run("wake", Tuple.of(key, dueBy.atOffset(ZoneOffset.UTC))).mapEmpty();
    }

    @Override
    public Future<Void> noteHeld(String key) {
        return outbox.run("note-held", Tuple.of(key, owner)).mapEmpty();
    }

    @Override
    public Future<Void> renewLock(String key) {
        return outbox.run("renew-lease", Tuple.of(key, owner)).mapEmpty();
    }

    @Override
    public Future<Void> releaseLock(@Nullable String key) {
        return outbox.run("release-leases", Tuple.of(owner, key)).mapEmpty();
    }

    @Override
    public Future<Boolean> merge(Backlog unmerged) {
        return outbox.keyOf(unmerged.name())
                // The Redis may have turned out to be another since the twin was found.
                .compose(own -> outbox.backlogs(List.of(own, unmerged.key()))
                        .compose(now -> unmerged.equals(now.get(unmerged.key()))
                                        && requireNonNull(now.get(own)).relation() == Backlog.Relation.OWN
                                ? outbox.run(
                                                "destinations/merge",
                                                Tuple.of(own, unmerged.key(), PostgresOutbox.MOVED_AT_ONCE),
                                                Postgres.SEARCH_MILLIS)
                                        .map(moved -> moved.rowCount() == PostgresOutbox.MOVED_AT_ONCE)
                                : Future.succeededFuture(false)));
    }
}
