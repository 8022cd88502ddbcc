package dev.forebay.app.cli;

import dev.forebay.outbox.RowState;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** A mixin that chooses rows. */
final class FilterOptions extends Conditions {
    private static final List<String> STATES =
            Stream.of(RowState.values()).map(RowState::label).toList();

    @Option(names = "--queue", paramLabel = "NAME", description = "Only this queue's rows.")
    void queue(String name) {
        require("queue", name);
    }

    @Option(names = "--state", paramLabel = "STATE", description = "Only pending, scheduled, parked or expired rows.")
    void state(String state) {
        if (!STATES.contains(state)) {
            throw mistake("--state must be one of " + String.join(", ", STATES));
        }
        require("state", state);
    }

    @Option(names = "--id", paramLabel = "ID", description = "Only jobs with this id.")
    void id(String id) {
        require("id", id);
    }

    @Option(names = "--name", paramLabel = "NAME", description = "Only jobs with this name.")
    void name(String name) {
        require("name", name);
    }

    @Option(names = "--reason", paramLabel = "REASON", description = "Only rows with exactly this reason.")
    void reason(String reason) {
        require("reason", reason);
    }

    @Option(names = "--tenant", paramLabel = "NAME", description = "Only the jobs of this tenant, in any source.")
    void tenant(String name) {
        require("tenant", name);
    }

    @Option(names = "--group", paramLabel = "ID", description = "Only the jobs of this group.")
    void group(String id) {
        require("group", id);
    }

    @Option(
            names = "--before",
            paramLabel = "TIME",
            description = "Only jobs that arrived before a time such as 2026-01-02T03:04:05Z.")
    void before(String time) {
        try {
            require("before", OffsetDateTime.parse(time).toInstant().toString());
        } catch (DateTimeParseException malformed) {
            throw mistake("--before must be a time such as 2026-01-02T03:04:05Z");
        }
    }
}
