package dev.forebay.app.cli.split;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.app.cli.Output;
import dev.forebay.app.cli.TailLine;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Timestamps;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job of a lease's reply, and the line that is printed for it. */
record LeasedLine(JsonSpan job, boolean showsData) {
    String id() {
        return job.get("id").wholeText();
    }

    String receipt() {
        return job.get("receipt").wholeText();
    }

    /** The reply has {@code status} and {@code millis}, or for a request without one {@code error} in place of the status. */
    void print(Output output, @Nullable ObjectNode reply) {
        long attempt = Long.parseLong(job.get("attempt").wholeText());
        ObjectNode line = Json.object()
                .put("time", Timestamps.format(System.currentTimeMillis()))
                .put("id", id())
                .put("name", job.get("name").wholeText());
        List<String> columns =
                new ArrayList<>(line.valueStream().map(JsonNode::asText).toList());
        line.put("attempt", attempt);
        if (reply != null) {
            line.setAll(reply);
            columns.add(
                    reply.has("status")
                            ? reply.get("status").asText()
                            : reply.path("error").asText());
            columns.add(reply.path("millis").asText() + " ms");
        }
        if (attempt > 1) {
            columns.add("attempt " + attempt);
        }
        if (showsData) {
            String data = TailLine.oneLine(job.get("data").bytes());
            line.putRawValue("data", new RawValue(data));
            columns.add(data);
        }
        output.result(line, String.join("  ", columns));
    }
}
