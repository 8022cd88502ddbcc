package dev.forebay.app.cli.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.Table;
import dev.forebay.base.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "audit", description = "List who changed what, newest first.")
public final class AuditCommand extends AdminCommand {
    private static final int NAMES_SHOWN = 2;

    @Mixin
    final AuditOptions filter = new AuditOptions();

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many records. Default: 100.")
    long limit = 100;

    private final Table table = new Table("AT", "WHO", "PORT", "ACTION", "QUEUES", "IDS", "OUTCOME", "PARAMETERS");

    @Override
    public Integer call() {
        if (limit < 1) {
            throw filter.mistake("--limit must be at least 1");
        }
        Map<String, String> query = filter.query();
        ApiClient.Page last = connect().list("/audit", query, "records", limit, page -> print(page.items()));
        if (last.hasMore()) {
            output.remark("Stopped at " + Words.count(limit, "record") + "; a higher --limit goes further back");
        } else if (last.listed() == 0) {
            output.remark("No record matches");
        }
        long unwritten = last.reply().path("unwritten").asLong();
        if (unwritten > 0) {
            output.remark("The gateway has yet to store " + Words.count(unwritten, "record"));
        }
        return 0;
    }

    private void print(JsonNode records) {
        if (output.json) {
            records.forEach(output::object);
        } else if (!records.isEmpty()) {
            records.forEach(record -> table.add(
                    record.path("at").asText(),
                    record.path("who").asText(),
                    record.path("port").asText(),
                    record.path("action").asText(),
                    firstOf(record.path("queues"), false),
                    firstOf(record.path("ids"), record.path("truncated").asBoolean()),
                    record.path("outcome").asText(),
                    record.path("parameters")
                            .propertyStream()
                            .map(given ->
                                    given.getKey() + "=" + given.getValue().asText())
                            .collect(Collectors.joining(" "))));
            table.printTo(output);
        }
    }

    private static String firstOf(JsonNode names, boolean areMore) {
        List<String> first =
                names.valueStream().limit(NAMES_SHOWN).map(JsonNode::asText).toList();
        int rest = names.size() - first.size();
        return first.isEmpty()
                ? "-"
                : String.join(", ", first) + (rest == 0 ? "" : " and " + (areMore ? "over " : "") + rest + " more");
    }
}
