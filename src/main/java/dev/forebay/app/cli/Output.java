package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Deadline;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A mixin through which a command prints: results on standard output, and remarks on standard error. */
public final class Output {
    /** The exit code of a command that ran to its end, but left some rows as they were. */
    public static final int INCOMPLETE = 3;

    private static final long PROGRESS_MILLIS = 1000;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    @Option(names = "--json", description = "Print JSON, one object to a line.")
    public boolean json;

    private long progressDueAt = Long.MIN_VALUE;

    public void result(JsonNode asJson, String asText) {
        if (json) {
            object(asJson);
        } else {
            line(asText);
        }
    }

    public void line(String text) {
        write(Printable.text(text) + "\n");
    }

    public void object(JsonNode value) {
        jsonText(value + "\n");
    }

    void jsonText(String piece) {
        write(Printable.json(piece));
    }

    public void remark(String text) {
        command.commandLine().getErr().println(Printable.text(text));
    }

    /** Drops a report that follows the last too closely. */
    public void progress(String text) {
        if (Deadline.now() >= progressDueAt) {
            progressDueAt = Deadline.now() + PROGRESS_MILLIS;
            remark(text);
        }
    }

    public CommandLine commandLine() {
        return command.commandLine();
    }

    static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }

    private void write(String text) {
        PrintWriter out = command.commandLine().getOut();
        out.print(text);
        // Both swallow errors, and an export to a full disk must not pass for whole.
        if (out.checkError() || System.out.checkError()) {
            throw new CommandFailure("Cannot write to standard output, so what was written is incomplete");
        }
    }
}
