package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.Provider;
import dev.forebay.webhook.request.Delivery;
import java.util.List;

/** Finds the events in a request of a sender that batches. */
final class Batches {
    static final int MAX_EVENTS = JsonSpan.MAX_MEMBERS;

    private Batches() {}

    /** Empty if the body is no batch, or has too many events. */
    static List<BatchItem> partsOf(Provider provider, Delivery delivery, JsonSpan body) {
        return switch (provider) {
            case META -> MetaBatch.partsOf(body);
            case SENDGRID -> itemsOf(body, body);
            case MICROSOFT_GRAPH -> itemsOf(body.get("value"), body);
            case CLOUDEVENTS ->
                delivery.mediaType().startsWith("application/cloudevents-batch") ? itemsOf(body, body) : List.of();
            default -> List.of();
        };
    }

    private static List<BatchItem> itemsOf(JsonSpan array, JsonSpan body) {
        return array.items().stream()
                .map(item -> new BatchItem(item, null, () -> body.replacing(array, JsonSpan.arrayOf(item.bytes()))))
                .toList();
    }
}
