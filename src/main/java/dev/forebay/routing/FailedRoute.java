package dev.forebay.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.config.RouteConfig;
import dev.forebay.job.JobOptions;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Why a route could not make its job, and what it takes to run the route again. This is stored as the row's error, in
 * JSON, since an error follows its row between outboxes, never reaches Redis, and is cleared by every retry.
 *
 * @param message may quote the event
 * @param name of the job, if that is not the event's type
 * @param context what the route saw beside the row's data; null if that is an envelope, which has it all
 */
public record FailedRoute(
        RouteConfig.Owner owner,
        String route,
        String message,
        @Nullable String name,
        @Nullable Context context) {
    private static final int MAX_MESSAGE_LENGTH = 1000;

    /**
     * The variables come without credentials, as an expression sees them.
     *
     * @param hasBody whether the row's data is the body; otherwise it has the request's bytes
     * @param options the producer's own
     */
    public record Context(boolean hasBody, @Nullable String type, JsonNode headers, JsonNode query, JobOptions options)
            implements RequestVariables {}

    static FailedRoute of(RouteConfig route, RoutedEvent event, RequestVariables request, String cause) {
        byte[] body = event.input().body().json();
        Context context = body != null && !Arrays.equals(body, event.data())
                ? null
                : new Context(body != null, event.input().type(), request.headers(), request.query(), event.options());
        String name = event.input().type() == null
                        || event.name().equals(event.input().type())
                ? null
                : event.name();
        String message = Texts.mend(messagePrefix(route) + cause, MAX_MESSAGE_LENGTH);
        return new FailedRoute(route.owner(), route.id(), message, name, context);
    }

    static String messagePrefix(RouteConfig route) {
        return "route " + route.id() + ", ";
    }

    /** Null for an error that is only a message: a dead letter's, or one that an earlier release has stored. */
    public static @Nullable FailedRoute read(@Nullable String error) {
        if (error == null || !error.startsWith("{")) {
            return null;
        }
        try {
            JsonNode json = Json.tree(error);
            boolean isTopic = json.has("topic");
            return new FailedRoute(
                    new RouteConfig.Owner(
                            isTopic, json.path(isTopic ? "topic" : "source").asText()),
                    json.path("route").asText(),
                    json.path("message").asText(),
                    json.path("name").textValue(),
                    json.has("hasBody") ? contextIn(json) : null);
        } catch (UncheckedIOException damaged) {
            return null;
        }
    }

    private static Context contextIn(JsonNode json) {
        return new Context(
                json.path("hasBody").asBoolean(),
                json.path("type").textValue(),
                json.path("headers"),
                json.path("query"),
                JobOptions.restore(json.path("opts").asText()));
    }

    String toError() {
        ObjectNode json = Json.object()
                .put("message", message)
                .put(owner.kind(), owner.name())
                .put("route", route);
        if (name != null) {
            json.put("name", name);
        }
        if (context != null) {
            json.put("hasBody", context.hasBody())
                    .put("type", context.type())
                    .put("opts", context.options().json());
            json.set("headers", context.headers());
            json.set("query", context.query());
        }
        return new String(Json.bytes(json), UTF_8);
    }
}
