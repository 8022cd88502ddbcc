package dev.forebay.app.cli.access;

import dev.forebay.app.cli.Conditions;
import picocli.CommandLine.Option;

/** A mixin that chooses records of the audit. */
final class AuditOptions extends Conditions {
    @Option(names = "--who", paramLabel = "NAME", description = "Only this user's or client's changes.")
    void who(String name) {
        require("who", name);
    }

    @Option(names = "--action", paramLabel = "ACTION", description = "Only this operation, such as cancelJob.")
    void action(String action) {
        require("action", action);
    }

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Only changes that reached this queue.")
    void queue(String name) {
        require("queue", name);
    }

    @Option(names = "--id", paramLabel = "ID", description = "Only changes of this job, event, group, tenant or split.")
    void id(String id) {
        require("id", id);
    }

    @Option(names = "--ref", paramLabel = "REF", description = "Only the request with this Forebay-Request-Id.")
    void ref(String ref) {
        require("ref", ref);
    }

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only changes from then on: an age such as 2h, a date, or a time. UTC unless stated.")
    void since(String time) {
        requireTime("since", time);
    }

    @Option(names = "--until", paramLabel = "TIME", description = "Only changes before then.")
    void until(String time) {
        requireTime("until", time);
    }
}
