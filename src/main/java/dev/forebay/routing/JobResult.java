package dev.forebay.routing;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What became of one job of a request. An event that made no job has no id or queue.
 *
 * @param route null for a job that a producer addressed to its queue
 * @param index of its job or event in the request
 * @param timestamp the one that its options give, or 0
 */
public record JobResult(
        @Nullable String id,
        @Nullable String queue,
        @Nullable String route,
        int index,
        long timestamp,
        Outcome outcome) {
    public static JobResult unmatched(int index) {
        return new JobResult(null, null, null, index, 0, Outcome.UNMATCHED);
    }

    public Status status() {
        return outcome.status();
    }

    /** Writes no tree, since a request can have a hundred thousand results. */
    public void writeTo(JsonGenerator json, boolean withIndex) throws IOException {
        json.writeStartObject();
        if (id != null) {
            json.writeStringField("id", id);
            json.writeStringField("queue", queue);
        }
        json.writeStringField("status", status().label());
        Reason reason = outcome.reason();
        if (reason != null) {
            json.writeStringField("reason", reason.label());
        }
        if (status() == Status.PUBLISHED) {
            json.writeNumberField("subscribers", outcome.subscribers());
        }
        if (route != null) {
            json.writeStringField("route", route);
        }
        if (withIndex) {
            json.writeNumberField("index", index);
        }
        json.writeEndObject();
    }
}
