package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "flush", description = "Replay a queue's rows now, paused or not, and count what became of them.")
final class FlushCommand extends AdminCommand {
    private static final List<String> OUTCOMES = List.of("requeued", "failed", "skipped", "expired", "held");
    private static final long REPORT_MILLIS = 1100;

    @Parameters(paramLabel = "QUEUE", description = "The queue's name.")
    String queue = "";

    @Override
    public Integer call() {
        ApiClient admin = connect();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        Map<String, Long> totals;
        try {
            var unused = timer.scheduleWithFixedDelay(
                    () -> reportPending(admin), REPORT_MILLIS, REPORT_MILLIS, TimeUnit.MILLISECONDS);
            totals = flushToTheEnd(admin);
        } finally {
            timer.shutdownNow();
        }
        // Only a queue with a waiting limit can hold rows.
        totals.remove("held", 0L);
        List<String> counts = totals.entrySet().stream()
                .map(outcome -> outcome.getValue() + " " + outcome.getKey())
                .toList();
        output.result(Json.MAPPER.valueToTree(totals), "Flushed " + queue + ": " + String.join(", ", counts));
        if (totals.getOrDefault("failed", 0L) == 0) {
            return 0;
        }
        output.remark("A failed row is still in the outbox, pending or parked; `status` and `list` say why");
        return Output.INCOMPLETE;
    }

    private Map<String, Long> flushToTheEnd(ApiClient admin) {
        Map<String, Long> totals = new LinkedHashMap<>();
        JsonNode round;
        do {
            round = admin.call("POST", ApiClient.path("queues", queue, "flush"));
            for (String outcome : OUTCOMES) {
                totals.merge(outcome, round.path(outcome).asLong(), Long::sum);
            }
        } while (round.path("more").asBoolean());
        return totals;
    }

    /** A failure here only ends the reports: the flush's own request tells of it. */
    private void reportPending(ApiClient admin) {
        for (JsonNode entry : admin.call("GET", "/status").path("queues")) {
            if (entry.path("queue").asText().equals(queue)) {
                output.progress(Output.rows(entry.path("pending").asLong()) + " still pending");
            }
        }
    }
}
