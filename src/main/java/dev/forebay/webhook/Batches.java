package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.Provider;
import dev.forebay.webhook.request.Delivery;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the events in a request of a sender that batches. */
final class Batches {
    static final int MAX_EVENTS = JsonSpan.MAX_MEMBERS;

    /**
     * One event of a request.
     *
     * @param item what the preset's fields are looked up in
     * @param type the event's type if its place in the batch gives one, and otherwise null
     * @param body makes the request's body, pruned to this event
     */
    record Part(JsonSpan item, @Nullable String type, Supplier<byte[]> body) {}

    private Batches() {}

    /** Empty if the body is no batch, or has too many events. */
    static List<Part> partsOf(Provider provider, Delivery delivery, JsonSpan body) {
        return switch (provider) {
            case META -> MetaBatch.partsOf(body);
            case SENDGRID -> itemsOf(body, body);
            case MICROSOFT_GRAPH -> itemsOf(body.get("value"), body);
            case CLOUDEVENTS ->
                delivery.mediaType().startsWith("application/cloudevents-batch") ? itemsOf(body, body) : List.of();
            default -> List.of();
        };
    }

    private static List<Part> itemsOf(JsonSpan array, JsonSpan body) {
        return array.items().stream()
                .map(item -> new Part(item, null, () -> body.replacing(array, JsonSpan.arrayOf(item.bytes()))))
                .toList();
    }
}
