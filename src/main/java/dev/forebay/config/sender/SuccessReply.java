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
        Setting given = at.get("body");
        // Without quotes YAML takes a JSON object for a mapping, which means the same.
        String body = given.isMapping() ? given.json().toString() : given.isPresent() ? given.textOrEmpty() : base.body;
        if (bodiless && !body.isEmpty()) {
            at.get("body").reject("cannot go with the status " + status);
        }
        String type = at.get("contentType").optionalText();
        if (type != null && !type.matches("[\\w.+-]+/[\\w.+-]+( ?;[ -~]*)?")) {
            at.get("contentType").reject("must be a media type, such as application/json");
        }
        type = type != null ? type : given.isMapping() ? "application/json" : base.contentType;
        return new SuccessReply(status, type == null && !body.isEmpty() ? "text/plain; charset=utf-8" : type, body);
    }
}
