package dev.forebay.app.cli.events;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.Output;
import dev.forebay.base.Words;

/** Says what history lacks in the span that a command has covered. */
final class GapRemarks {
    private static final int MOST_TOLD = 5;

    private GapRemarks() {}

    static void print(JsonNode gaps, Output output) {
        gaps.valueStream().limit(MOST_TOLD).map(GapRemarks::describe).forEach(output::remark);
        if (gaps.size() > MOST_TOLD) {
            output.remark("History has further gaps in this span; --since and --until narrow it");
        }
    }

    private static String describe(JsonNode gap) {
        String what = gap.hasNonNull("count")
                ? "lacks " + Words.count(gap.path("count").asLong(), "event")
                : "may lack events";
        String why = switch (gap.path("reason").asText()) {
            case "buffer_full" -> "Postgres was down or too slow";
            case "gateway_silent" -> "a gateway died or was cut off";
            case "refusals_capped", "refusals_evicted" -> "the refusals went beyond the caps under history.refused";
            default -> gap.path("reason").asText();
        };
        return "History " + what
                + (gap.hasNonNull("source") ? " of " + gap.path("source").asText() : "") + " from "
                + gap.path("since").asText()
                + (gap.hasNonNull("until") ? " to " + gap.path("until").asText() : " on") + ": " + why;
    }
}
