package dev.forebay.history;

import dev.forebay.webhook.request.Delivery;
import java.util.UUID;

/**
 * A request, as history gets it.
 *
 * @param hasBody false if it was answered before its body had been read
 * @param headBytes the memory that its head takes
 */
public record Incoming(UUID id, Delivery delivery, boolean hasBody, long headBytes) {
    long size() {
        return headBytes + delivery.body().length + (delivery.wasCompressed() ? delivery.sent().length : 0);
    }
}
