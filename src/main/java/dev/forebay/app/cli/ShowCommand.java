package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "show", description = "Show one row, with its options and data.")
final class ShowCommand extends AdminCommand {
    @Mixin
    final RowArguments row = new RowArguments();

    @Override
    public Integer call() {
        JsonNode found = connect().call("GET", row.path());
        if (output.json) {
            output.object(found);
            return 0;
        }
        Table fields = new Table("FIELD", "VALUE");
        found.forEachEntry((name, value) -> {
            if (!name.equals("data") && !name.equals("withheld")) {
                fields.add(name, value.isObject() ? value.toString() : value.asText("-"));
            }
        });
        fields.printTo(output);
        if (found.has("withheld")) {
            output.remark("The options and the data are withheld from a viewer");
            return 0;
        }
        output.line("");
        // In JSON, a tab or a line's end can only be layout.
        found.path("data").asText().lines().forEach(line -> output.line(line.replace("\t", "  ")));
        return 0;
    }
}
