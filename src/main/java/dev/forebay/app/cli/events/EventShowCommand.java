package dev.forebay.app.cli.events;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.app.cli.Table;
import dev.forebay.history.store.Ref;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show one event with its headers, its body and the present state of its jobs.")
final class EventShowCommand extends AdminCommand {
    private static final List<String> FIELDS =
            List.of("ref", "kind", "source", "tenant", "id", "type", "receivedAt", "outcome", "refusal", "detail");

    @Parameters(paramLabel = "REF", description = "The event's ref, or the id that its sender gave it.")
    String name = "";

    @Override
    public Integer call() {
        if (name.isEmpty()) {
            throw new ParameterException(output.commandLine(), "REF must not be empty");
        }
        ApiClient admin = connect();
        JsonNode event = admin.call("GET", ApiClient.path("events", refIn(admin)));
        if (output.json) {
            output.object(event);
            return 0;
        }
        Table fields = new Table("FIELD", "VALUE");
        FIELDS.stream()
                .filter(event::hasNonNull)
                .forEach(field -> fields.add(field, event.path(field).asText()));
        if (!event.path("query").isEmpty()) {
            fields.add("query", event.path("query").toString());
        }
        fields.printTo(output);
        printJobs(event.path("jobs"));
        if (event.has("withheld")) {
            output.remark("The headers and the body are withheld from a viewer");
            return 0;
        }
        output.line("");
        event.path("headers").forEachEntry((header, value) -> output.line(header + ": " + value.asText()));
        output.line("");
        String body = event.has("rawBodyBase64")
                ? "(in base64) " + event.path("rawBodyBase64").asText()
                : event.path("rawBody").asText("(the body was not kept)");
        body.lines().forEach(line -> output.line(line.replace("\t", "    ")));
        return 0;
    }

    /** A sender's id can look like a ref. Of its deliveries, the one that made the jobs tells most. */
    private String refIn(ApiClient admin) {
        JsonNode page = admin.call("GET", "/events", Map.of("id", name));
        List<JsonNode> deliveries = page.path("events").valueStream().toList();
        if (Ref.parse(name) != null
                && (deliveries.isEmpty()
                        || !admin.call("GET", "/events", Map.of("ref", name))
                                .path("events")
                                .isEmpty())) {
            return name;
        }
        if (deliveries.isEmpty()) {
            GapRemarks.print(page.path("gaps"), output);
            throw new CommandFailure("History has no event with the ref or id " + name);
        }
        if (deliveries.size() > 1) {
            output.remark("Several deliveries have this id; `list --id` shows them all");
        }
        return deliveries.stream()
                .filter(event -> event.path("outcome").asText().equals("accepted"))
                .findFirst()
                .orElse(deliveries.get(0))
                .path("ref")
                .asText();
    }

    private void printJobs(JsonNode jobs) {
        if (!jobs.isEmpty()) {
            Table table = new Table("QUEUE", "ROUTE", "JOB", "ANSWER", "REPLAYED", "NOW");
            jobs.forEach(job -> table.add(
                    job.path("queue").asText(),
                    job.path("route").asText(),
                    job.path("id").asText(),
                    withCause(job, "status", "reason"),
                    job.path("replayedAt").asText("-"),
                    withCause(job, "state", "failedReason")));
            output.line("");
            table.printTo(output);
        }
    }

    private static String withCause(JsonNode job, String field, String cause) {
        return job.path(field).asText()
                + (job.hasNonNull(cause) ? ": " + job.path(cause).asText() : "");
    }
}
