package dev.forebay.app.cli.events;

import dev.forebay.app.cli.Conditions;
import dev.forebay.history.store.Ref;
import dev.forebay.job.Verdict;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A mixin that chooses events. */
final class EventOptions extends Conditions {
    private static final List<String> OUTCOMES =
            Stream.of(Verdict.values()).map(Verdict::label).toList();

    @Parameters(
            arity = "0..1",
            paramLabel = "REF",
            description = "Only this event, or the events of the request with this id.")
    @Nullable
    String given;

    @Option(names = "--ref", paramLabel = "REF", hidden = true)
    void ref(String ref) {
        require("ref", ref);
    }

    @Option(names = "--source", paramLabel = "NAME", description = "Only this source's or topic's events.")
    void source(String name) {
        require("source", name);
    }

    @Option(names = "--tenant", paramLabel = "NAME", description = "Only this tenant's events.")
    void tenant(String name) {
        require("tenant", name);
    }

    @Option(names = "--id", paramLabel = "ID", description = "Only events with this id of their sender's.")
    void id(String id) {
        require("id", id);
    }

    @Option(names = "--type", paramLabel = "TYPE", description = "Only events of this type.")
    void type(String type) {
        require("type", type);
    }

    @Option(
            names = "--outcome",
            paramLabel = "OUTCOME",
            description = "Only accepted, duplicate, unmatched, refused or failed events.")
    void outcome(String outcome) {
        if (!OUTCOMES.contains(outcome.toLowerCase(Locale.ROOT))) {
            throw mistake("--outcome must be one of " + String.join(", ", OUTCOMES));
        }
        require("outcome", outcome.toLowerCase(Locale.ROOT));
    }

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only events from then on: an age such as 2h, a date, or a time. UTC unless stated.")
    void since(String time) {
        requireTime("since", time);
    }

    @Option(names = "--until", paramLabel = "TIME", description = "Only events before then.")
    void until(String time) {
        requireTime("until", time);
    }

    @Option(
            names = "--text",
            paramLabel = "TEXT",
            description = "Only events whose body has this text. Letter case counts.")
    void text(String text) {
        require("text", text);
    }

    @Override
    public Map<String, String> query() {
        Map<String, String> query = super.query();
        if (given != null) {
            if (Ref.parse(given) == null) {
                throw mistake("'" + given + "' is no event's ref; to go by its sender's id, give --id");
            }
            query.put("ref", given);
        }
        return query;
    }
}
