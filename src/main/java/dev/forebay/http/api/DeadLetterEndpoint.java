package dev.forebay.http.api;

import static dev.forebay.http.api.ConsumerCalls.groupOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.Job;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.redis.stream.DeadLetters.Selection;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a consumer, or the dashboard, may do with a consumer group's dead letters. */
public record DeadLetterEndpoint(DeadLetters deadLetters) {
    private static final String PATH = ConsumerCalls.GROUP + "/dead-letters";
    private static final Pattern ENTRY_ID = Pattern.compile("\\d{1,15}-\\d{1,15}");
    private static final String[] SELECTING = {"name", "from", "through"};

    public void mount(JsonRoutes admitted) {
        JsonRoutes routes = ConsumerCalls.explained(admitted);
        routes.get(PATH, this::list, "name", "after", "limit");
        routes.delete(PATH, this::discard, SELECTING);
        routes.withBody(HttpMethod.POST, PATH + "/retry", this::retry, SELECTING);
    }

    private Future<ObjectNode> list(Call call) {
        String group = groupOf(call);
        String name = call.query().text("name");
        String after = call.query().after(ENTRY_ID, DeadLetters.FIRST_PAGE);
        int limit = call.query().limit(100);
        return deadLetters
                .list(call.queue(), group, name, after, limit)
                .map(page -> ReplyJson.page("events", page.letters(), DeadLetterEndpoint::describe, page.next())
                        .put("total", page.total())
                        .put("last", page.last()));
    }

    private Future<ObjectNode> discard(Call call) {
        Query query = call.query();
        Selection letters = Selection.of(
                query.text("name"), entry("from", query.bound("from")), entry("through", query.bound("through")));
        return deadLetters.discard(call.queue(), groupOf(call), letters).map(call::report);
    }

    private Future<ObjectNode> retry(Call call) {
        BodyFields body = call.body();
        Selection letters = Selection.of(
                body.optionalText("name", Job.MAX_NAME_LENGTH), entryIn(body, "from"), entryIn(body, "through"));
        return deadLetters.retry(call.queue(), groupOf(call), letters).map(call::report);
    }

    /** A null is refused too: it is the {@code last} of an empty list, and must not stand for all later letters. */
    private static @Nullable String entryIn(BodyFields body, String field) {
        JsonNode given = body.only(field).get(field);
        return given == null ? null : entry(field, given.asText());
    }

    private static @Nullable String entry(String field, @Nullable String given) {
        if (given != null && !ENTRY_ID.matcher(given).matches()) {
            throw Query.invalid(field, "must be the entry of a dead letter in an earlier reply");
        }
        return given;
    }

    private static ObjectNode describe(DeliveredEvent letter) {
        return ReplyJson.of(letter)
                .put("attempts", letter.attempts())
                .put("error", letter.error())
                .put("failedAt", Long.parseLong(letter.handle().split("-", 2)[0]))
                .put("entry", letter.handle());
    }
}
