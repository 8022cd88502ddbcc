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
    public Future<Optional<Split>> open(String id, String queue, String filter, Duration ttl, Duration drainTimeout) {
        return outbox.keyOf(queue).compose(key -> one("splits/open", id, key, filter, ttl, drainTimeout, MOST_SPLITS));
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
        return new Split(
                row.getString("id"),
                backlog.name(),
                backlog.ownQueue(),
                row.getString("filter"),
                row.getLong("lease_millis"),
                Duration.between(row.getOffsetDateTime("now"), row.getOffsetDateTime("lease_until"))
                        .toMillis(),
                row.getLong("drain_millis"),
                row.getBoolean("is_returning"));
    }
}
