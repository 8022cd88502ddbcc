package dev.forebay.outbox.postgres;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.yaml.Rate;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.postgres.connection.Postgres;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

record PostgresGroups(PostgresOutbox outbox) implements GroupStore {
    @Override
    public Future<Limit> read(Queue queue, String group) {
        return outbox.runOnQueue("groups/read", Tuple.of(queue.name(), group, limitsOf(queue)))
                .map(rows -> {
                    Row row = rows.iterator().next();
                    return new Limit(
                            row.getValue(0) == null
                                    ? null
                                    : new Rate(row.getLong(0), Duration.ofMillis(row.getLong(1))),
                            row.getValue(2) == null
                                    ? null
                                    : row.getOffsetDateTime(2).toInstant());
                });
    }

    @Override
    public Future<Void> setRate(Queue queue, String group, @Nullable Rate rate) {
        return outbox.runOnQueue(
                        "groups/set-rate",
                        Tuple.of(
                                queue.name(),
                                group,
                                rate == null ? null : rate.max(),
                                rate == null ? null : rate.duration().toMillis()))
                .mapEmpty();
    }

    @Override
    public Future<Void> hold(Queue queue, String group, Duration duration) {
        return outbox.runOnQueue("groups/hold", Tuple.of(queue.name(), group, duration.toMillis()))
                .mapEmpty();
    }

    @Override
    public Future<Summary> summarize(Queue queue, int most) {
        return outbox.runOnQueue("groups/census", Tuple.of(queue.name(), limitsOf(queue), most), Postgres.SEARCH_MILLIS)
                .map(rows -> {
                    List<Size> largest = rows.stream()
                            .map(row -> new Size(row.getString(0), row.getLong(1), row.getBoolean(2)))
                            .toList();
                    return rows.stream()
                            .findFirst()
                            .map(row -> new Summary(row.getLong(3), row.getLong(4), largest))
                            .orElse(Summary.NONE);
                });
    }

    @Override
    public Future<Void> sweep() {
        return outbox.run("groups/sweep", Tuple.tuple(), Postgres.SEARCH_MILLIS).mapEmpty();
    }

    /** As the SQL function {@code group_limit} takes them. Null for a queue without groups. */
    static @Nullable String limitsOf(Queue queue) {
        ReleaseConfig.Groups groups = queue.config().release().groups();
        if (groups == null) {
            return null;
        }
        ObjectNode limits = Json.object();
        if (groups.rateLimit() != null) {
            put(limits, "all", groups.rateLimit());
        }
        groups.overrides().forEach((group, rate) -> put(limits.withObjectProperty("overrides"), group, rate));
        return limits.toString();
    }

    private static void put(ObjectNode parent, String name, Rate rate) {
        parent.putArray(name).add(rate.max()).add(rate.duration().toMillis());
    }
}
