package dev.forebay.outbox.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.yaml.Rate;
import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** {@code written} keeps each configuration's limits as JSON, since every batch sends them. */
record PostgresGroups(PostgresOutbox outbox, WeakHashMap<ReleaseConfig.Groups, Limits> written) implements GroupStore {
    /** A configuration's limits as the SQL function {@code group_limit} takes them. Equal ones have the same digest. */
    record Limits(String json, String digest) {}

    /** Each takes 50 ms. What they leave, the next sweep reads. */
    private static final int MOST_CATCH_UPS = 100;

    @Override
    public Future<Limit> read(Queue queue, String group) {
        return outbox.runOnQueue("groups/read", queue, group, limitsOf(queue))
                .map(Values::only)
                .map(row -> {
                    Long max = row.getLong("rate_max");
                    OffsetDateTime heldUntil = row.getOffsetDateTime("held_until");
                    Rate rate = max == null ? null : new Rate(max, Duration.ofMillis(row.getLong("rate_millis")));
                    return new Limit(rate, heldUntil == null ? null : heldUntil.toInstant());
                });
    }

    @Override
    public Future<Void> setRate(Queue queue, String group, @Nullable Rate rate) {
        Long max = rate == null ? null : rate.max();
        Duration span = rate == null ? null : rate.duration();
        return outbox.runOnQueue("groups/set-rate", queue, group, max, span).mapEmpty();
    }

    @Override
    public Future<Void> hold(Queue queue, String group, Duration duration) {
        return outbox.runOnQueue("groups/hold", queue, group, duration).mapEmpty();
    }

    @Override
    public Future<Summary> summarize(Queue queue, int most) {
        return outbox.searchOnQueue("groups/summarize", queue, limitsOf(queue), most)
                .map(rows -> {
                    List<Size> largest = rows.stream()
                            .map(row -> new Size(
                                    row.getString("group_id"), row.getLong("pending"), row.getBoolean("is_limited")))
                            .toList();
                    return rows.stream()
                            .findFirst()
                            .map(row -> new Summary(row.getLong("all_groups"), row.getLong("limited_groups"), largest))
                            .orElse(Summary.NONE);
                });
    }

    @Override
    public Future<Void> sweep() {
        return outbox.search("groups/sweep").compose(swept -> catchUp(MOST_CATCH_UPS));
    }

    /** Changes would otherwise pile up while a backlog stands still, and delay its first batch. */
    private Future<Void> catchUp(int times) {
        return outbox.search("groups/catch-up")
                .compose(rows -> times > 1 && Values.only(rows).getBoolean("has_more")
                        ? catchUp(times - 1)
                        : Future.succeededFuture());
    }

    /** Gives the configured limits as JSON, or null for a queue without groups. */
    @Nullable
    String limitsOf(Queue queue) {
        Limits limits = configured(queue);
        return limits == null ? null : limits.json();
    }

    @Nullable
    Limits configured(Queue queue) {
        ReleaseConfig.Groups groups = queue.config().release().groups();
        return groups == null ? null : written.computeIfAbsent(groups, PostgresGroups::write);
    }

    private static Limits write(ReleaseConfig.Groups groups) {
        ObjectNode limits = Json.object();
        if (groups.rateLimit() != null) {
            put(limits, "all", groups.rateLimit());
        }
        new TreeMap<>(groups.overrides())
                .forEach((group, rate) -> put(limits.withObjectProperty("overrides"), group, rate));
        String json = limits.toString();
        return new Limits(json, UUID.nameUUIDFromBytes(json.getBytes(UTF_8)).toString());
    }

    private static void put(ObjectNode parent, String name, Rate rate) {
        parent.putArray(name).add(rate.max()).add(rate.duration().toMillis());
    }
}
