package dev.forebay.webhook;

import dev.forebay.config.sender.SuccessReply;
import java.util.Map;

/** A successful reply to a sender. */
public record SenderReply(int status, Map<String, String> headers, String body) {
    static SenderReply of(SuccessReply reply) {
        String type = reply.contentType();
        return new SenderReply(reply.status(), type == null ? Map.of() : Map.of("Content-Type", type), reply.body());
    }

    static SenderReply json(int status, String body) {
        return of(new SuccessReply(status, "application/json", body));
    }

    /** The text is the caller's own, so no browser may take it for a page. */
    static SenderReply echo(String text) {
        return new SenderReply(
                200, Map.of("Content-Type", "text/plain; charset=utf-8", "X-Content-Type-Options", "nosniff"), text);
    }
}
