package dev.forebay.webhook.request;

import dev.forebay.base.Json;
import org.jspecify.annotations.Nullable;

/** Finds the JSON in a webhook's body. Senders mislabel what they send, so the content counts for more than its type. */
public final class Bodies {
    public static final String FORM = "application/x-www-form-urlencoded";

    private Bodies() {}

    /** JSON as it was received, a form as an object, or null for anything else. */
    public static byte @Nullable [] asJson(Delivery delivery) {
        String type = delivery.mediaType();
        byte[] text = Json.withoutByteOrderMark(delivery.body());
        int first = firstVisible(text);
        boolean mayBeJson = first == '{' || first == '[' || type.endsWith("/json") || type.endsWith("+json");
        if (mayBeJson && Json.isUtf8(text) && Json.isValue(text)) {
            return text;
        }
        // curl calls every body a form, and broken JSON would become one long field name.
        Form form = type.equals(FORM) && first != '{' ? Form.ofBody(text) : null;
        return form == null ? null : form.toJson();
    }

    private static int firstVisible(byte[] text) {
        for (byte next : text) {
            if (!Character.isWhitespace(next)) {
                return next;
            }
        }
        return -1;
    }
}
