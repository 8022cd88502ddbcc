package dev.forebay.app.cli.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.base.Words;
import picocli.CommandLine.Command;

@Command(
        name = "erase",
        description = "Delete events from history, and their jobs from the outbox and Redis, without asking.")
final class EraseCommand extends EventChangeCommand {
    private static final int MOST_NAMED = 20;

    @Override
    JsonNode send(ApiClient admin, ObjectNode order) {
        return admin.post("/events/erase", order);
    }

    @Override
    String summary() {
        return isDryRun
                ? "Would erase " + Words.count(totals.path("matched").asLong(), "event")
                : "Erased " + Words.count(totals.path("erased").asLong(), "event") + " and removed "
                        + Words.count(totals.path("removedJobs").asLong(), "job");
    }

    @Override
    String howToGoOn() {
        return "Run it again for the rest";
    }

    @Override
    boolean explainRest() {
        JsonNode unreached = totals.path("unreached");
        unreached
                .valueStream()
                .limit(MOST_NAMED)
                .forEach(job -> output.remark("Could not reach the job "
                        + job.path("id").asText() + " in " + job.path("queue").asText() + ": "
                        + explain(job.path("reason").asText())));
        if (totals.path("matched").asLong() == 0 && filter.query().containsKey("text")) {
            output.remark(
                    "No body in history has this text. A value that was redacted is not there, but may be in jobs");
        }
        long pending = totals.path("pendingJobs").asLong();
        if (pending > 0) {
            output.remark("The gateways keep trying to remove " + Words.count(pending, "job")
                    + " of this and earlier erasures");
        }
        return !unreached.isEmpty();
    }

    private static String explain(String reason) {
        return switch (reason) {
            case "active" -> "a worker has it";
            case "linked" -> "it is part of a flow, which only BullMQ can take apart";
            case "in_doubt" -> "it is on its way into Redis";
            case "unknown_queue" -> "the queue is not configured";
            default -> "Redis did not answer";
        };
    }
}
