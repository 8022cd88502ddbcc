package dev.forebay.worker;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.FoundJob;
import io.vertx.redis.client.Response;
import java.util.Arrays;
import java.util.Optional;

/**
 * An entry of a queue's stream of events.
 *
 * @param id the entry's own
 * @param fields names and values in turn
 */
public record JobEvent(String id, Response fields) {
    static JobEvent of(Response entry) {
        return new JobEvent(entry.get(0).toString(), entry.get(1));
    }

    /** In epoch milliseconds, on Redis's clock. */
    long at() {
        return partsOf(id)[0];
    }

    boolean follows(String otherId) {
        return Arrays.compare(partsOf(id), partsOf(otherId)) > 0;
    }

    private static long[] partsOf(String id) {
        return Arrays.stream(id.split("-")).mapToLong(Long::parseLong).toArray();
    }

    public String name() {
        return fields.get(1).toString();
    }

    /** Empty for an event of the whole queue. */
    public String jobId() {
        return fields.size() > 3 && fields.get(2).toString().equals("jobId")
                ? fields.get(3).toString()
                : "";
    }

    boolean beginsOrEndsJob() {
        return hasEnded() || name().equals("added") || name().equals("removed");
    }

    boolean hasEnded() {
        return name().equals("completed") || name().equals("failed");
    }

    /** What the event says of a job that it has ended, and that has since been removed. */
    Optional<FoundJob> asResult() {
        if (!hasEnded() || fields.size() < 6) {
            return Optional.empty();
        }
        ObjectNode details = name().equals("completed")
                ? Json.object()
                        .putRawValue(
                                "returnvalue",
                                Json.raw(Json.valueOrString(fields.get(5).toBytes())))
                : Json.object().put("failedReason", fields.get(5).toString());
        details.put("finishedOn", at()).put("removed", true);
        return Optional.of(new FoundJob(name(), 0, details));
    }
}
