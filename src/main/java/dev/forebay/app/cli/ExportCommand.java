package dev.forebay.app.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "export", description = "Print rows with their options and data, always as JSON lines.")
final class ExportCommand extends AdminCommand {
    private static final int ROWS_BEFORE_PROGRESS = 1000;

    @Mixin
    final FilterOptions filter = new FilterOptions();

    private long exported;

    @Override
    public Integer call() {
        connect().stream("/outbox/export", filter.query(), piece -> {
            output.jsonText(piece);
            exported += piece.chars().filter(unit -> unit == '\n').count();
            if (exported >= ROWS_BEFORE_PROGRESS) {
                output.progress("Exported " + Output.rows(exported) + " so far");
            }
        });
        output.remark("Exported " + Output.rows(exported));
        return 0;
    }
}
