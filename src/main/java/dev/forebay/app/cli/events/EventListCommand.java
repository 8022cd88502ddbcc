package dev.forebay.app.cli.events;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.Table;
import dev.forebay.base.Words;
import dev.forebay.history.store.Ref;
import java.time.Instant;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List events without their bodies, newest first.")
final class EventListCommand extends AdminCommand {

    @Mixin
    final EventOptions filter = new EventOptions();

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many events. Default: 100.")
    long limit = 100;

    private final Table table = new Table("RECEIVED", "SOURCE", "ID", "TYPE", "OUTCOME", "JOBS", "REF");

    @Override
    public Integer call() {
        if (limit < 1) {
            throw filter.mistake("--limit must be at least 1");
        }
        Map<String, String> query = filter.query();
        ApiClient.Page last = connect().list("/events", query, "events", limit, page -> {
            print(page.items());
            Ref reached = Ref.parse(page.reply().path("next").asText());
            if (reached != null && page.items().size() < ApiClient.PAGE_ITEMS && page.listed() < limit) {
                output.progress("Searched back to " + Instant.ofEpochMilli(reached.receivedAt()) + " so far");
            }
        });
        if (last.hasMore()) {
            output.remark("Stopped at " + Words.count(last.listed(), "event") + "; a higher --limit goes further back");
        } else if (last.listed() == 0) {
            output.remark("No event matches");
        }
        GapRemarks.print(last.reply().path("gaps"), output);
        return 0;
    }

    private void print(JsonNode events) {
        if (output.json) {
            events.forEach(output::object);
        } else if (!events.isEmpty()) {
            events.forEach(event -> table.add(
                    event.path("receivedAt").asText(),
                    event.path("source").asText()
                            + (event.hasNonNull("tenant")
                                    ? "/" + event.path("tenant").asText()
                                    : ""),
                    event.path("id").asText("-"),
                    event.path("type").asText("-"),
                    outcomeOf(event),
                    event.path("jobs").isEmpty()
                            ? "-"
                            : Words.names(event.path("jobs").findValuesAsText("queue").stream()
                                    .distinct()
                                    .toList()),
                    event.path("ref").asText()));
            table.printTo(output);
        }
    }

    private static String outcomeOf(JsonNode event) {
        String outcome = event.path("outcome").asText();
        boolean isRecovered = !outcome.equals("refused") && !outcome.equals("failed");
        return outcome
                + (event.hasNonNull("refusal")
                        ? isRecovered
                                ? " by a replay"
                                : ": " + event.path("refusal").asText()
                        : "");
    }
}
