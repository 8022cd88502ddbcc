package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;

import dev.forebay.outbox.AuditStore;
import io.vertx.core.Future;
import io.vertx.sqlclient.RowSet;
import java.util.List;
import java.util.UUID;

record PostgresAudit(PostgresOutbox outbox) implements AuditStore {
    @Override
    public Future<Integer> add(List<Entry> entries) {
        return outbox.run(
                        "audit/add",
                        column(entries, UUID[]::new, Entry::ref),
                        column(entries, String[]::new, Entry::json))
                .map(0);
    }

    @Override
    public Future<Page> list(Filter filter, int limit) {
        return outbox.search(
                        "audit/list",
                        filter.ref(),
                        filter.who(),
                        filter.action(),
                        filter.queue(),
                        filter.id(),
                        filter.above(),
                        filter.below(),
                        limit + 1,
                        PAGE_BYTES)
                .map(rows -> {
                    List<Entry> entries = rows.stream()
                            .limit(limit)
                            .takeWhile(row -> row.getString("record") != null)
                            .map(row -> new Entry(row.getUUID("ref"), row.getString("record")))
                            .toList();
                    return new Page(entries, rows.size() > entries.size());
                });
    }

    @Override
    public Future<Void> remove(List<UUID> refs) {
        return outbox.run("audit/remove", column(refs, UUID[]::new, ref -> ref)).mapEmpty();
    }

    @Override
    public Future<Integer> purge(UUID below, int limit) {
        return outbox.search("audit/purge", below, limit).map(RowSet::rowCount);
    }
}
