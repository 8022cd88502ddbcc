package dev.forebay.outbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.yaml.Rate;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The limits and holds of a queue's groups, which all gateways share. */
public final class GroupStore {
    public record Limit(@Nullable Rate rate, @Nullable Instant heldUntil) {}

    /** A group is {@code limited} while it has more pending rows than it may release. */
    public record Size(String group, long pending, boolean limited) {}

    /** Of the groups with pending rows. {@code largest} also has the largest of those that are limited. */
    public record Census(long groups, long limited, List<Size> largest) {
        public static final Census NONE = new Census(0, 0, List.of());
    }

    private final Outbox outbox;

    public GroupStore(Outbox outbox) {
        this.outbox = outbox;
    }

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

    /** Without a rate, the configuration's applies again. */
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

    /** It never shortens an earlier hold, but no duration ends one. */
    public Future<Void> hold(Queue queue, String group, Duration duration) {
        return outbox.runOnQueue("groups/hold", Tuple.of(queue.name(), group, duration.toMillis()))
                .mapEmpty();
    }

    /** Takes time in proportion to the backlog. */
    public Future<Census> census(Queue queue, int most) {
        return outbox.runOnQueue("groups/census", Tuple.of(queue.name(), limitsOf(queue), most), Postgres.SEARCH_MILLIS)
                .map(rows -> {
                    List<Size> largest = rows.stream()
                            .map(row -> new Size(row.getString(0), row.getLong(1), row.getBoolean(2)))
                            .toList();
                    return rows.stream()
                            .findFirst()
                            .map(row -> new Census(row.getLong(3), row.getLong(4), largest))
                            .orElse(Census.NONE);
                });
    }

    /** Deletes what no longer limits any group. */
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
