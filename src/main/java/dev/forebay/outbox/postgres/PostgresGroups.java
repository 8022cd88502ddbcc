package dev.forebay.outbox.postgres;

import static dev.forebay.outbox.postgres.Values.column;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.yaml.Rate;
import dev.forebay.outbox.GroupStore;
import dev.forebay.outbox.GroupStore.Saved;
import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.GroupsConfig;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code written} keeps each configuration's limits as JSON, since every batch sends them. */
record PostgresGroups(PostgresOutbox outbox, WeakHashMap<GroupsConfig, Limits> written) implements GroupStore {
    /** A configuration's limits as the SQL function {@code group_limit} takes them. Equal ones have the same digest. */
    record Limits(String json, String digest) {}

    /** Each takes 50 ms. What they leave, the next sweep reads. */
    private static final int MOST_CATCH_UPS = 100;

    private static final int GROUPS_PER_PAGE = 1000;

    @Override
    public Future<Limit> read(Queue queue, String group) {
        return outbox.runOnQueue("groups/read", queue, group, limitsOf(queue))
                .map(Values::only)
                .map(row -> {
                    Long max = row.getLong("rate_max");
                    OffsetDateTime heldUntil = row.getOffsetDateTime("held_until");
                    Rate rate = max == null ? null : new Rate(max, Duration.ofMillis(row.getLong("rate_millis")));
                    return new Limit(
                            rate,
                            max != null && row.getLong("rate_left") == 0,
                            heldUntil == null ? null : heldUntil.toInstant(),
                            row.getInteger("concurrency"));
                });
    }

    @Override
    public Future<Void> setRate(Queue queue, String group, @Nullable Rate rate) {
        Long max = rate == null ? null : rate.max();
        Duration span = rate == null ? null : rate.duration();
        return outbox.runOnQueue("groups/set-rate", queue, group, max, span).mapEmpty();
    }

    @Override
    public Future<Void> setConcurrency(Queue queue, String group, @Nullable Integer concurrency) {
        return outbox.runOnQueue("groups/set-concurrency", queue, group, concurrency)
                .mapEmpty();
    }

    @Override
    public Future<Void> hold(Queue queue, String group, Duration duration) {
        return outbox.runOnQueue("groups/hold", queue, group, duration).mapEmpty();
    }

    @Override
    public Future<Summary> summarize(Queue queue, int most) {
        return outbox.searchOnQueue("groups/summarize", queue, limitsOf(queue), most)
                .map(rows -> {
                    List<Size> largest =
                            rows.stream().map(PostgresGroups::sizeOf).toList();
                    return rows.stream()
                            .findFirst()
                            .map(row -> new Summary(
                                    row.getLong("all_groups"),
                                    row.getLong("limited_groups"),
                                    row.getLong("failed_groups"),
                                    largest))
                            .orElse(Summary.NONE);
                });
    }

    @Override
    public Future<Void> saveSlots(String key, List<GroupSlots> groups) {
        return runWithSlots("groups/save-slots", groups, key);
    }

    @Override
    public Future<Page> slotsAfter(@Nullable Saved last) {
        String key = last == null ? "" : last.backlog().key();
        return outbox.run(
                        "groups/page-slots",
                        key,
                        last == null ? "" : last.slots().group(),
                        GROUPS_PER_PAGE)
                .compose(rows -> {
                    long found = rows.size() == 0 ? 0 : Values.only(rows).getLong("found");
                    return outbox.withBacklogs(
                                    rows, (backlog, row) -> new Saved(backlog, slotsOf(row), row.getString("address")))
                            .map(groups -> new Page(groups, found > groups.size() || found == GROUPS_PER_PAGE));
                });
    }

    @Override
    public Future<Void> correctSlots(List<Saved> groups) {
        return runWithSlots(
                "groups/correct-slots",
                groups.stream().map(Saved::slots).toList(),
                groups.get(0).backlog().key(),
                column(groups, String[]::new, Saved::version));
    }

    private Future<Void> runWithSlots(String statement, List<GroupSlots> groups, Object... first) {
        Stream<Object> columns = Stream.of(
                column(groups, String[]::new, GroupSlots::group),
                column(groups, Integer[]::new, GroupSlots::unfinished),
                column(groups, String[]::new, GroupSlots::jobId),
                column(groups, Boolean[]::new, GroupSlots::hasFailed));
        return outbox.run(statement, Stream.concat(Stream.of(first), columns).toArray())
                .mapEmpty();
    }

    private static GroupSlots slotsOf(Row row) {
        return new GroupSlots(
                row.getString("group_id"),
                row.getInteger("unfinished"),
                row.getString("job_id"),
                row.getBoolean("has_failed"));
    }

    private static Size sizeOf(Row row) {
        GroupSlots slots = slotsOf(row);
        Integer concurrency = row.getInteger("concurrency");
        Wait wait = Wait.of(slots, concurrency, row.getBoolean("is_held"), row.getBoolean("is_out_of_rate"));
        return new Size(slots, row.getLong("pending"), concurrency, wait);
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
        GroupsConfig groups = queue.config().release().groups();
        return groups == null ? null : written.computeIfAbsent(groups, PostgresGroups::write);
    }

    private static Limits write(GroupsConfig groups) {
        ObjectNode limits = Json.object();
        GroupsConfig.Limits all = groups.all();
        if (all.rate() != null) {
            put(limits, "all", all.rate());
        }
        if (all.concurrency() != null) {
            limits.put("concurrency", all.concurrency());
        }
        new TreeMap<>(groups.overrides()).forEach((group, own) -> {
            if (own.rate() != null) {
                put(limits.withObjectProperty("overrides"), group, own.rate());
            }
            if (own.concurrency() != null) {
                limits.withObjectProperty("concurrencies").put(group, own.concurrency());
            }
        });
        String json = limits.toString();
        return new Limits(json, UUID.nameUUIDFromBytes(json.getBytes(UTF_8)).toString());
    }

    private static void put(ObjectNode parent, String name, Rate rate) {
        parent.putArray(name).add(rate.max()).add(rate.duration().toMillis());
    }
}
