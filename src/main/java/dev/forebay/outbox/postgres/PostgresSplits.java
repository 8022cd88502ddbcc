package dev.forebay.outbox.postgres;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.SplitStore;
import dev.forebay.queue.Split;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

record PostgresSplits(PostgresOutbox outbox) implements SplitStore {
    @Override
    public Future<List<Split>> all() {
        return outbox.run("splits/list").compose(rows -> outbox.withBacklogs(rows, PostgresSplits::read));
    }

    @Override
    public Future<Optional<Split>> open(String id, Wanted wanted) {
        return outbox.keyOf(wanted.queue())
                .compose(key -> one(
                        "splits/open",
                        id,
                        key,
                        wanted.filter(),
                        wanted.isMirror(),
                        wanted.ttl(),
                        wanted.drainTimeout(),
                        wanted.owner().name(),
                        wanted.owner().isClient(),
                        MOST_SPLITS,
                        MOST_OF_A_CLIENT));
    }

    @Override
    public Future<Optional<Split>> renew(String id, boolean resume) {
        return one("splits/renew", id, resume);
    }

    @Override
    public Future<Optional<Split>> end(String id, boolean returnNow) {
        return one("splits/end", id, returnNow);
    }

    @Override
    public Future<Boolean> beginReturn(String id) {
        return outbox.run("splits/begin-return", id).map(rows -> rows.rowCount() > 0);
    }

    @Override
    public Future<Void> delete(String id) {
        return outbox.run("splits/delete", id).mapEmpty();
    }

    private Future<Optional<Split>> one(String statement, Object... arguments) {
        return outbox.run(statement, arguments)
                .compose(rows -> outbox.withBacklogs(rows, PostgresSplits::read))
                .map(splits -> splits.stream().findFirst());
    }

    private static Split read(Backlog backlog, Row row) {
        String owner = row.getString("owner");
        String ofMirror = row.getString("mirror_filter");
        return new Split(
                row.getString("id"),
                backlog.name(),
                backlog.ownQueue(),
                ofMirror != null,
                owner == null ? null : new Split.Owner(owner, row.getBoolean("is_of_client")),
                ofMirror != null ? ofMirror : row.getString("filter"),
                row.getLong("lease_millis"),
                Duration.between(row.getOffsetDateTime("now"), row.getOffsetDateTime("lease_until"))
                        .toMillis(),
                row.getLong("drain_millis"),
                row.getBoolean("is_returning"));
    }
}
