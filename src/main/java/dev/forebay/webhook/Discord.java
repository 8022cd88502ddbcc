package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import org.jspecify.annotations.Nullable;

/** Discord sends interactions and events, numbers their types alike, and wants a different reply to each. */
final class Discord {
    private static final SenderReply NO_CONTENT = SenderReply.json(204, "");
    private static final SenderReply PONG = SenderReply.json(200, "{\"type\":1}");
    private static final SenderReply MESSAGE_FOLLOWS = SenderReply.json(200, "{\"type\":5}");
    private static final SenderReply UPDATE_FOLLOWS = SenderReply.json(200, "{\"type\":6}");
    private static final SenderReply NO_SUGGESTIONS = SenderReply.json(200, "{\"type\":8,\"data\":{\"choices\":[]}}");

    private Discord() {}

    /** Null unless the body is a ping. */
    static @Nullable SenderReply pong(JsonSpan body) {
        return switch (typeOf(body)) {
            case "0" -> NO_CONTENT;
            case "1" -> PONG;
            default -> null;
        };
    }

    static SenderReply success(JsonSpan body) {
        return switch (typeOf(body)) {
            case "2", "5" -> MESSAGE_FOLLOWS;
            case "3" -> UPDATE_FOLLOWS;
            case "4" -> NO_SUGGESTIONS;
            default -> NO_CONTENT;
        };
    }

    private static String typeOf(JsonSpan body) {
        return body.get("event").isObject()
                ? "event"
                : String.valueOf(body.get("type").text());
    }
}
