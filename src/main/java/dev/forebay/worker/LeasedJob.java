package dev.forebay.worker;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import org.jspecify.annotations.Nullable;

/**
 * A job as a worker gets it.
 *
 * @param data valid JSON in UTF-8
 * @param attempt from 1
 * @param ofChildren the fields that say what has become of a parent's children
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
public record LeasedJob(
        String id,
        String name,
        byte[] data,
        long timestamp,
        int priority,
        long attempt,
        String receipt,
        @Nullable ObjectNode ofChildren) {
    /** What a lease and a push both tell. */
    public ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("id", id)
                .put("name", name)
                .putRawValue("data", Json.raw(data))
                .put("timestamp", timestamp)
                .put("attempt", attempt);
        return ofChildren == null ? json : json.setAll(ofChildren);
    }
}
