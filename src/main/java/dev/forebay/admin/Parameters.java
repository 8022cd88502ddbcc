package dev.forebay.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Query;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowFilter;
import dev.forebay.outbox.RowKey;
import dev.forebay.outbox.RowState;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters that only the admin API has. */
final class Parameters extends Query {
    private static final List<String> FILTER = List.of("queue", "state", "id", "name", "reason", "before", "after");

    Parameters(RoutingContext route, String... allowed) {
        super(route, allowed);
    }

    static Parameters ofFilter(RoutingContext route, String... others) {
        return new Parameters(
                route, Stream.concat(FILTER.stream(), Stream.of(others)).toArray(String[]::new));
    }

    /** Whatever its Content-Type, the body is JSON. */
    static Future<BodyFields> body(RoutingContext route, String... allowed) {
        HttpServerRequest request = route.request();
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
                || (length != null && Long.parseLong(length.strip()) > BodyFields.MAX_SIZE)) {
            throw new Problem(
                    ProblemCode.BODY_TOO_LARGE,
                    "The body needs a Content-Length of at most " + Units.describeBytes(BodyFields.MAX_SIZE));
        }
        return request.resume().body().map(body -> new BodyFields(body.getBytes(), allowed));
    }

    static @Nullable String cursorOf(@Nullable RowKey key) {
        return key == null
                ? null
                : Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString((key.seq() + ":" + key.queue()).getBytes(UTF_8));
    }

    RowFilter filter() {
        return new RowFilter(
                text("queue"), choice("state", RowState.values()), text("id"), text("name"), text("reason"), before());
    }

    RowKey after() {
        String cursor = text("after");
        if (cursor == null) {
            return RowKey.BEFORE_ALL;
        }
        try {
            String key = new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
            int colon = key.indexOf(':');
            return new RowKey(
                    storable("after", key.substring(colon + 1)), Long.parseLong(key.substring(0, Math.max(0, colon))));
        } catch (IllegalArgumentException malformed) {
            throw notACursor();
        }
    }

    OutboxRows.Action retry() {
        return flag("force") ? OutboxRows.Action.FORCED_RETRY : OutboxRows.Action.RETRY;
    }

    String queueInPath() {
        return textInPath("queue");
    }

    RowKey rowInPath() {
        return new RowKey(queueInPath(), number("seq", textInPath("seq"), Long.MAX_VALUE));
    }

    private @Nullable Instant before() {
        String time = text("before");
        try {
            // A year of more than four digits starts with a sign, and may be beyond Postgres.
            return time == null
                    ? null
                    : OffsetDateTime.parse(time.replaceFirst("^[+-]", "?")).toInstant();
        } catch (DateTimeParseException malformed) {
            throw invalid("before", "must be a time such as 2026-01-02T03:04:05Z");
        }
    }
}
