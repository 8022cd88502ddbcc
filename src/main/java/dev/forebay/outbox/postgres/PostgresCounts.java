package dev.forebay.outbox.postgres;

import dev.forebay.base.Deadline;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

final class PostgresCounts implements OutboxCounts {
    private static final int FORGOTTEN_AT_ONCE = 100_000;

    private final PostgresOutbox outbox;

    /** The news from before this place can go once it is old enough. */
    private @Nullable String place;

    private long compactAt = Long.MIN_VALUE;

    PostgresCounts(PostgresOutbox outbox) {
        this.outbox = outbox;
    }

    @Override
    public Feed<Depth> followDepths() {
        return new PostgresFeed<>(outbox, true, PostgresCounts::depthOf);
    }

    @Override
    public Feed<Work> followWork() {
        return new PostgresFeed<>(outbox, false, PostgresCounts::workOf);
    }

    @Override
    public Future<Void> compact() {
        return Deadline.now() < compactAt
                ? Future.succeededFuture()
                : forgetNews()
                        .compose(forgotten -> outbox.search("compact-counts"))
                        .mapEmpty();
    }

    private Future<Void> forgetNews() {
        return outbox.search("forget-news", place, FORGOTTEN_AT_ONCE)
                .map(Values::only)
                .compose(row -> {
                    if (row.getLong("deleted") == FORGOTTEN_AT_ONCE) {
                        return forgetNews();
                    }
                    place = row.getString("place");
                    compactAt = Deadline.now() + PostgresFeed.KEPT_MILLIS;
                    return Future.succeededFuture();
                });
    }

    private static Work workOf(Backlog backlog, Row row) {
        OffsetDateTime due = row.getOffsetDateTime("first_due");
        Long pausedAfter = row.getLong("paused_after");
        return new Work(
                backlog,
                row.getLong("pending"),
                due == null ? null : Values.millis(due),
                row.getLong("parked") > 0,
                row.getLong("expired") > 0,
                pausedAfter != null,
                pausedAfter != null && pausedAfter == 0,
                row.getString("witness"),
                row.getBoolean("is_work"));
    }

    private static Depth depthOf(Backlog backlog, Row row) {
        Long head = row.getLong("head_seq");
        return new Depth(
                backlog,
                row.getLong("pending"),
                row.getLong("parked"),
                row.getLong("expired"),
                head == null ? null : new Head(head, row.getLong("head_age_millis")),
                row.getLong("paused_after") != null,
                row.getLong("scheduled"),
                row.getLong("held_millis_ago"),
                row.getString("witness"),
                row.getBoolean("is_work"));
    }
}
