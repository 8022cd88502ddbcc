package dev.forebay.outbox;

import static java.util.Objects.requireNonNull;

import dev.forebay.queue.Feature;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

/** Moves rows from another backlog of a queue into this gateway's own, a page at a time. They keep their numbers. */
public final class Adoptions {
    private static final int ROWS_AT_ONCE = 5000;

    /** Without {@code more}, the rows that are {@code left} are in doubt. */
    public record Page(long moved, boolean more, long left) {}

    private final Outbox outbox;

    public Adoptions(Outbox outbox) {
        this.outbox = outbox;
    }

    /** From another destination. Only {@code force} takes the rows that are in doubt. The time is Redis's. */
    public Future<Page> adopt(Backlog foreign, boolean force, Instant now) {

        boolean holdsDelays = !requireNonNull(foreign.queue()).has(Feature.DELAYS);
        Tuple arguments = Tuple.of(
                Backlog.queueOf(foreign.key()),
                foreign.key(),
                ROWS_AT_ONCE,
                force,
                holdsDelays ? now.atOffset(ZoneOffset.UTC) : null);
        return outbox.runOnQueue("destinations/adopt", arguments, Postgres.SEARCH_MILLIS)
                .map(rows -> rows.iterator().next())
                .map(row -> new Page(row.getLong(0), row.getBoolean(1), row.getLong(2)));
    }

    /** From the same destination. Gives whether more may be left. */
    public Future<Boolean> merge(Backlog twin) {
        return outbox.keyOf(twin.name())
                // The Redis may have turned out to be another since the twin was found.
                .compose(own -> outbox.backlogs(List.of(own, twin.key()))
                        .compose(now -> twin.equals(now.get(twin.key()))
                                        && requireNonNull(now.get(own)).relation() == Backlog.Relation.OWN
                                ? outbox.run(
                                                "destinations/merge",
                                                Tuple.of(own, twin.key(), ROWS_AT_ONCE),
                                                Postgres.SEARCH_MILLIS)
                                        .map(moved -> moved.rowCount() == ROWS_AT_ONCE)
                                : Future.succeededFuture(false)));
    }
}
