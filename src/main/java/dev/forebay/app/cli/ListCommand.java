package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.job.JobOptions;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List rows without their data, by queue and then in order.")
final class ListCommand extends AdminCommand {
    private static final List<String> COLUMNS =
            List.of("QUEUE", "SEQ", "STATE", "ARRIVED", "BYTES", "ID", "NAME", "REASON", "TENANT", "GROUP");

    @Mixin
    final FilterOptions filter = new FilterOptions();

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many rows. Default: all.")
    long limit = Long.MAX_VALUE;

    private final Table plain = new Table(COLUMNS.subList(0, COLUMNS.size() - 2).toArray(String[]::new));
    private final Table withOwners = new Table(COLUMNS.toArray(String[]::new));

    /** The last two columns appear with the first row that has a tenant or a group. */
    private Table table = plain;

    @Override
    public Integer call() {
        if (limit < 1) {
            throw filter.mistake("--limit must be at least 1");
        }
        ApiClient.Page last = connect().list("/outbox", filter.query(), "rows", limit, page -> print(page.items()));
        if (last.hasMore()) {
            output.remark("More rows match than --limit lets through");
        } else if (last.listed() == 0) {
            output.remark("No row matches");
        }
        return 0;
    }

    private static boolean hasOwner(JsonNode row) {
        return row.hasNonNull("tenant")
                || !row.path("group").asText(JobOptions.DEFAULT_GROUP).equals(JobOptions.DEFAULT_GROUP);
    }

    private void print(JsonNode rows) {
        if (output.json) {
            rows.forEach(output::object);
        } else if (!rows.isEmpty()) {
            if (rows.valueStream().anyMatch(ListCommand::hasOwner)) {
                table = withOwners;
            }
            rows.forEach(row -> table.add(
                    row.path("queue").asText(),
                    row.path("seq").asText(),
                    row.path("state").asText() + (row.path("inDoubt").asBoolean() ? ", in doubt" : ""),
                    row.path("arrivedAt").asText().replaceFirst("\\.\\d+", ""),
                    row.path("bytes").asText(),
                    row.path("id").asText(),
                    row.path("name").asText(),
                    row.path("reason").asText("-"),
                    row.path("tenant").asText("-"),
                    row.path("group").asText("-")));
            table.printTo(output);
        }
    }
}
