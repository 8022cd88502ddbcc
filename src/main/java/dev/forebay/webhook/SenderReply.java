package dev.forebay.webhook;

import dev.forebay.config.sender.SuccessReply;
import java.util.Map;

/** A successful reply to a sender. */
public record SenderReply(int status, Map<String, String> headers, String body) {
    static SenderReply of(SuccessReply reply) {
        String type = reply.contentType();
        return new SenderReply(reply.status(), type == null ? Map.of() : Map.of("Content-Type", type), reply.body());
    }
}
