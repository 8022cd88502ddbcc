package dev.forebay.app.cli;

import java.util.List;
import java.util.stream.Collectors;

/** Ends a command, with a sentence for its user. */
public final class CommandFailure extends RuntimeException {
    private final String code;

    public CommandFailure(String message) {
        this(message, "");
    }

    CommandFailure(String message, String code) {
        super(Printable.text(message));
        this.code = code;
    }

    /** Each item gets a line of its own. */
    CommandFailure(String heading, List<String> items) {
        super(Printable.text(heading)
                + items.stream().map(item -> "\n  " + Printable.text(item)).collect(Collectors.joining()));
        this.code = "";
    }

    /** That of the gateway's refusal, or empty. */
    public String code() {
        return code;
    }
}
