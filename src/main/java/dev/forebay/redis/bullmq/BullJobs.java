package dev.forebay.redis.bullmq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.JobOptions;
import org.jspecify.annotations.Nullable;

/** Turns options into what {@code queue.lua} takes. */
public final class BullJobs {

    private BullJobs() {}

    /** The job's {@code opts} field, with BullMQ's short names. It is written here, since Lua's JSON rounds numbers. */
    public static String storedOptions(JobOptions options) {
        ObjectNode stored = options.toTree();
        stored.putIfAbsent("attempts", stored.numberNode(0));
        setIfGiven(stored, "kl", stored.remove("keepLogs"));
        setIfGiven(stored, "de", stored.remove("deduplication"));
        JsonNode telemetry = stored.remove("telemetry");
        if (telemetry != null) {
            setIfGiven(stored, "tm", telemetry.get("metadata"));
            setIfGiven(stored, "omc", telemetry.get("omitContext"));
        }
        return stored.toString();
    }

    /** What the script needs to place the job. Redis formats a Lua number slowly, so each comes as text too. */
    public static String plan(JobOptions options) {
        ObjectNode plan = Json.object()
                .put("delay", options.delay())
                .put("delay_text", Long.toString(options.delay()))
                .put("priority", options.priority())
                .put("priority_text", Integer.toString(options.priority()));
        long timestamp = options.timestampOr(0);
        if (timestamp != 0) {
            plan.put("timestamp", Long.toString(timestamp));
        }
        ObjectNode given = options.toTree();
        setIfGiven(plan, "lifo", given.get("lifo"));
        setIfGiven(plan, "dedup", given.get("deduplication"));
        return plan.toString();
    }

    private static void setIfGiven(ObjectNode target, String name, @Nullable JsonNode value) {
        if (value != null) {
            target.set(name, value);
        }
    }
}
