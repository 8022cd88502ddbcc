package dev.forebay.worker;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the jobs in a reply of {@code lease.lua}. */
final class LeaseReply {
    /** A scheduler's latest job, with its stored options. */
    record Scheduled(String id, String scheduler, @Nullable String options) {}

    private static final int FIELDS = 6;

    final List<LeasedJob> jobs = new ArrayList<>();
    final List<Scheduled> scheduled = new ArrayList<>();

    LeaseReply(ScriptReply reply, String token) {
        Response fields = reply.get("jobs");
        Map<Integer, ObjectNode> ofChildren = new HashMap<>();
        for (ScriptReply extra : reply.records("extras", same -> same)) {
            int at = FIELDS * (int) extra.number("place");
            if (extra.isTrue("scheduler")) {
                Response scheduler = extra.get("scheduler");
                scheduled.add(new Scheduled(
                        fields.get(at).toString(),
                        scheduler.get(0).toString(),
                        Objects.toString(scheduler.get(1), null)));
            }
            if (extra.isTrue("children")) {
                ofChildren.put(at, ofChildren(extra.get("children")));
            }
        }
        for (int at = 0; at < fields.size(); at += FIELDS) {
            String id = fields.get(at).toString();
            jobs.add(jobOf(id, fields, at + 1, token + ":" + id, ofChildren.get(at)));
        }
    }

    /** Reads the five fields from {@code first} on. */
    static LeasedJob jobOf(String id, Response fields, int first, String receipt, @Nullable ObjectNode ofChildren) {
        return new LeasedJob(
                id,
                fields.get(first).toString(),
                Json.valueOrString(fields.get(first + 1).toBytes()),
                numberIn(fields.get(first + 2)),
                (int) numberIn(fields.get(first + 3)),
                numberIn(fields.get(first + 4)) + 1,
                receipt,
                ofChildren);
    }

    /** Anyone may have written the field, and what is no number counts as 0. */
    private static long numberIn(Response field) {
        return NumberInput.parseAsLong(field.toString(), 0);
    }

    private static ObjectNode ofChildren(Response outcomes) {
        ObjectNode json = Json.object();
        if (outcomes.size() == 0) {
            return json.put("childrenTooLarge", true);
        }
        ObjectNode completed = json.putObject("childrenValues");
        ObjectNode failed = json.putObject("ignoredChildrenFailures");
        new ScriptReply(outcomes.get(0))
                .forEach((key, value) -> completed.putRawValue(key, Json.raw(Json.valueOrString(value.toBytes()))));
        new ScriptReply(outcomes.get(1)).forEach((key, reason) -> failed.put(key, reason.toString()));
        return json;
    }
}
