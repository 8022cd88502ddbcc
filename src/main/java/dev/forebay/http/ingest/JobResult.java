package dev.forebay.http.ingest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import org.jspecify.annotations.Nullable;

/**
 * What became of one job of a request. An event that made no job has no id or queue.
 *
 * @param route null for a job that a producer addressed to its queue
 * @param index of its job or event in the request
 */
record JobResult(
        @Nullable String id,
        @Nullable String queue,
        @Nullable String route,
        int index,
        Outcome outcome) {
    static JobResult unmatched(int index) {
        return new JobResult(null, null, null, index, Outcome.UNMATCHED);
    }

    Status status() {
        return outcome.status();
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object();
        if (id != null) {
            json.put("id", id).put("queue", queue);
        }
        json.put("status", status().label());
        Reason reason = outcome.reason();
        if (reason != null) {
            json.put("reason", reason.label());
        }
        if (status() == Status.PUBLISHED) {
            json.put("subscribers", outcome.subscribers());
        }
        if (route != null) {
            json.put("route", route);
        }
        return json;
    }
}
