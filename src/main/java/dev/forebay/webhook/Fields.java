package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.Field;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Form;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Looks up a preset's fields for one event. */
record Fields(Delivery delivery, JsonSpan item) {
    /** Null for one that is absent or empty. */
    @Nullable
    String text(Field field) {
        String text = find(field);
        return text == null || text.isEmpty() ? null : text;
    }

    private @Nullable String find(Field field) {
        if (field instanceof Field.Header header) {
            return delivery.header(header.names());
        }
        if (field instanceof Field.FirstOf first) {
            for (Field choice : first.choices()) {
                String text = text(choice);
                if (text != null) {
                    return text;
                }
            }
            return null;
        }
        if (field instanceof Field.Body body) {
            JsonSpan at = item;
            for (String name : body.path()) {
                at = at.get(name.equals(Field.ANY_OBJECT) ? firstObjectIn(at) : name);
            }
            return at.text();
        }
        if (field instanceof Field.Attribute attribute) {
            return attribute(attribute.name());
        }
        if (field instanceof Field.Coded coded) {
            String code = text(coded.code());
            return code == null ? null : coded.names().get(code);
        }
        return firstObjectIn(item);
    }

    private @Nullable String attribute(String name) {
        if (delivery.mediaType().startsWith("application/cloudevents")) {
            return item.get(name).text();
        }
        String header = delivery.headers().get("ce-" + name);
        return header == null ? null : Objects.requireNonNullElse(Form.decode(header.replace("+", "%2B")), header);
    }

    private static String firstObjectIn(JsonSpan object) {
        return object.fields().entrySet().stream()
                .filter(field -> field.getValue().isObject())
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("");
    }
}
