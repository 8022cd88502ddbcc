package dev.forebay.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.http.api.Query;
import dev.forebay.outbox.OutboxRows.RowFilter;
import dev.forebay.outbox.OutboxRows.RowKey;
import dev.forebay.outbox.RowState;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters that pick rows of the outbox. */
record RowQuery(Query query) {
    private static final List<String> FILTER =
            List.of("queue", "state", "id", "name", "reason", "tenant", "group", "before", "asOf");

    static String[] filterAnd(String... others) {
        return Stream.concat(FILTER.stream(), Stream.of(others)).toArray(String[]::new);
    }

    /** For a request that goes page by page. */
    static String[] pageAnd(String... others) {
        return filterAnd(Stream.concat(Stream.of("after"), Stream.of(others)).toArray(String[]::new));
    }

    static @Nullable String cursorOf(@Nullable RowKey key) {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        return key == null ? null : base64.encodeToString((key.seq() + ":" + key.queue()).getBytes(UTF_8));
    }

    RowFilter filter() {
        return new RowFilter(
                query.text("queue"),
                query.choice("state", RowState.values()),
                query.text("id"),
                query.text("name"),
                query.text("reason"),
                query.text("tenant"),
                query.text("group"),
                time("before", query.text("before")),
                time("asOf", query.bound("asOf")));
    }

    RowKey after() {
        String cursor = query.text("after");
        if (cursor == null) {
            return RowKey.BEFORE_ALL;
        }
        try {
            String key = new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
            int colon = key.indexOf(':');
            return new RowKey(
                    Query.storable("after", key.substring(colon + 1)),
                    Long.parseLong(key.substring(0, Math.max(0, colon))));
        } catch (IllegalArgumentException malformed) {
            throw Query.notACursor();
        }
    }

    private static @Nullable Instant time(String name, @Nullable String time) {
        try {
            // A year of more than four digits starts with a sign, and may be beyond Postgres.
            return time == null
                    ? null
                    : OffsetDateTime.parse(time.replaceFirst("^[+-]", "?")).toInstant();
        } catch (DateTimeParseException malformed) {
            throw Query.invalid(name, "must be a time such as 2026-01-02T03:04:05Z");
        }
    }
}
