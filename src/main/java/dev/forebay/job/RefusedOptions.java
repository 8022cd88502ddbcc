package dev.forebay.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.InvalidField;
import java.util.Map;

/** Options that BullMQ knows and Forebay cannot honour, each with what to do instead. */
final class RefusedOptions {
    private static final String SCHEDULE = "a schedule is no single job; create it with BullMQ's upsertJobScheduler";
    private static final String FLOW =
            "a parent may finish while its child waits in the outbox; add flows with BullMQ's FlowProducer";

    private static final Map<String, String> REASONS = Map.of(
            "repeat", SCHEDULE,
            "repeatJobKey", SCHEDULE,
            "prevMillis", SCHEDULE,
            "parent", FLOW,
            "failParentOnFailure", FLOW,
            "continueParentOnFailure", FLOW,
            "ignoreDependencyOnFailure", FLOW,
            "removeDependencyOnFailure", FLOW,
            "debounce", "it is the old name of deduplication, which takes the same value");

    private RefusedOptions() {}

    static void check(JsonNode options) {
        for (Map.Entry<String, JsonNode> option : options.properties()) {
            String reason = REASONS.get(option.getKey());
            if (reason != null && !option.getValue().isNull()) {
                throw new InvalidField(option.getKey(), "is not supported: " + reason);
            }
        }
    }
}
