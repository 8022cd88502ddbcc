package dev.forebay.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.forebay.base.Json;
import dev.forebay.base.Timestamps;
import dev.forebay.config.yaml.Units;
import dev.forebay.job.TailedJob;
import java.time.Duration;
import java.util.regex.Pattern;

/** The two forms in which {@code tail} prints a job. */
public final class TailLine {
    /** In JSON these can only stand between tokens. */
    private static final Pattern LAYOUT = Pattern.compile("[\\t\\r\\n][ \\t\\r\\n]*");

    private TailLine() {}

    static ObjectNode json(String queue, TailedJob job) {
        ObjectNode line = Json.object()
                .put("time", timeOf(job))
                .put("queue", queue)
                .put("id", job.id())
                .put("name", job.name());
        if (job.priority() > 0) {
            line.put("priority", job.priority());
        }
        if (job.delay() > 0) {
            line.put("delay", job.delay());
        }
        return job.data() == null
                ? line.put("removed", true)
                : line.putRawValue("data", new RawValue(oneLine(job.data())));
    }

    static String text(TailedJob job) {
        return timeOf(job) + "  " + orDash(job.id()) + "  " + orDash(job.name()) + "  "
                + (job.priority() > 0 ? "priority " + job.priority() + "  " : "")
                + (job.delay() > 0 ? "delay " + Units.describe(Duration.ofMillis(job.delay())) + "  " : "")
                + (job.data() == null ? "(already removed from Redis, so its data is gone)" : oneLine(job.data()));
    }

    private static String timeOf(TailedJob job) {
        return Timestamps.format(job.seenAt());
    }

    public static String oneLine(byte[] data) {
        return LAYOUT.matcher(new String(Json.valueOrString(data), UTF_8)).replaceAll("");
    }

    private static String orDash(String text) {
        return text.isEmpty() ? "-" : text;
    }
}
