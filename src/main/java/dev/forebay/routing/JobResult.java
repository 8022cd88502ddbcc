package dev.forebay.routing;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What became of one job of a request.
 *
 * @param routed null for an event that made no job
 * @param index of its job or event in the request
 */
public record JobResult(@Nullable RoutedJob routed, int index, Outcome outcome) {
    public static JobResult unmatched(int index) {
        return new JobResult(null, index, Outcome.UNMATCHED);
    }

    /** That of the job in Redis, which for a duplicate may be another job's. */
    public String id() {
        return Objects.requireNonNullElse(
                outcome.ownerId(), requireNonNull(routed).job().id());
    }

    public Status status() {
        return outcome.status();
    }

    /** Writes no tree, since a request can have a hundred thousand results. */
    public void writeTo(JsonGenerator json, boolean withIndex) throws IOException {
        json.writeStartObject();
        if (routed != null) {
            json.writeStringField("id", id());
            json.writeStringField("queue", routed.queue().name());
        }
        json.writeStringField("status", status().label());
        Reason reason = outcome.reason();
        if (reason != null) {
            json.writeStringField("reason", reason.label());
        }
        if (status() == Status.PUBLISHED) {
            json.writeNumberField("subscribers", outcome.subscribers());
        }
        if (routed != null && routed.route() != null) {
            json.writeStringField("route", routed.route());
        }
        if (withIndex) {
            json.writeNumberField("index", index);
        }
        json.writeEndObject();
    }
}
