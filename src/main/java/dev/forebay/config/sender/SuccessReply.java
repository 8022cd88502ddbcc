package dev.forebay.config.sender;

import dev.forebay.config.yaml.Setting;
import org.jspecify.annotations.Nullable;

/** What a sender is told once its event is safe. */
public record SuccessReply(int status, @Nullable String contentType, String body) {
    public static SuccessReply empty(int status) {
        return new SuccessReply(status, null, "");
    }

    public static SuccessReply read(Setting at, SuccessReply preset) {
        int status = (int) at.get("status").number(preset.status, 200, 299);
        boolean bodiless = status == 204 || status == 205;
        SuccessReply base = bodiless ? empty(status) : preset;
        String body = at.get("body").isPresent() ? at.get("body").textOrEmpty() : base.body;
        if (bodiless && !body.isEmpty()) {
            at.get("body").reject("cannot go with the status " + status);
        }
        String type = at.get("contentType").optionalText();
        if (type != null && !type.matches("[\\w.+-]+/[\\w.+-]+( ?;[ -~]*)?")) {
            at.get("contentType").reject("must be a media type, such as application/json");
        }
        type = type == null ? base.contentType : type;
        return new SuccessReply(status, type == null && !body.isEmpty() ? "text/plain; charset=utf-8" : type, body);
    }
}
