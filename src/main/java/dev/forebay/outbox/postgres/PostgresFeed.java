package dev.forebay.outbox.postgres;

import dev.forebay.base.Deadline;
import dev.forebay.base.Json;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.OutboxCounts.Changes;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One reader's place in the table {@code news}. */
final class PostgresFeed<T> implements OutboxCounts.Feed<T> {
    /** How long news is kept at least. A place is trusted for half as long, which leaves time for the statement. */
    static final long KEPT_MILLIS = 30_000;

    /** This mends what the news has missed, as after a change by hand with the triggers off. */
    private static final long WHOLE_EVERY_MILLIS = 300_000;

    private final PostgresOutbox outbox;
    private final boolean withHeads;
    private final BiFunction<Backlog, Row, T> reader;
    private Future<?> last = Future.succeededFuture();
    private @Nullable String place;
    private @Nullable Object version;
    private long readAt;
    private long wholeAt;

    PostgresFeed(PostgresOutbox outbox, boolean withHeads, BiFunction<Backlog, Row, T> reader) {
        this.outbox = outbox;
        this.withHeads = withHeads;
        this.reader = reader;
    }

    @Override
    public Future<Changes<T>> next() {
        Future<Changes<T>> reading = last.transform(over -> read());
        last = reading;
        return reading;
    }

    private Future<Changes<T>> read() {
        long now = Deadline.now();
        Object current = outbox.destinations.version();
        String since = now - readAt < KEPT_MILLIS / 2 ? place : null;
        Future<RowSet<Row>> found = since == null || !current.equals(version) || now - wholeAt > WHOLE_EVERY_MILLIS
                ? outbox.search("backlogs", since, true, withHeads)
                : outbox.run("backlogs", since, false, withHeads);
        return found.compose(rows -> outbox.withBacklogs(rows.stream().skip(1).toList(), reader)
                .map(backlogs -> {
                    Row about = Values.only(rows);
                    boolean isWhole = about.getBoolean("is_whole");
                    place = about.getString("next_place");
                    version = current;
                    readAt = now;
                    wholeAt = isWhole ? now : wholeAt;
                    return new Changes<>(backlogs, isWhole, witnessesOf(about), about.getBoolean("has_splits"));
                }));
    }

    private static Map<String, Long> witnessesOf(Row about) {
        String ages = about.getString("witness_ages");
        return ages == null
                ? Map.of()
                : Json.tree(ages)
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, age -> age.getValue().asLong()));
    }
}
