package dev.forebay.app.cli.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.base.Words;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        description =
                "Run events through today's routes again, oldest first. Without --outcome or REF, the accepted ones.")
final class ReplayCommand extends EventChangeCommand {
    /** Nothing is amiss with these. */
    private static final Set<String> HARMLESS = Set.of("duplicate", "unmatched");

    @Option(names = "--route", paramLabel = "ID", description = "Make only this route's jobs.")
    @Nullable
    String route;

    @Option(
            names = {"--key", "--idempotency-key"},
            paramLabel = "KEY",
            description = "Make no job that a replay with this key has made. Default: a new key.")
    String key = UUID.randomUUID().toString();

    private boolean hasToldKey;

    @Override
    JsonNode send(ApiClient admin, ObjectNode order) {
        if (!key.matches("[!-~]{1,256}")) {
            throw filter.mistake("--key must be up to 256 ASCII letters, digits and signs");
        }
        if (!isDryRun && !order.has("ref") && !hasToldKey) {
            output.remark(howToGoOn());
            hasToldKey = true;
        }
        return admin.post("/events/replay", route == null ? order : order.put("route", route), "Idempotency-Key", key);
    }

    @Override
    String summary() {
        long matched = totals.path("matched").asLong();
        long skipped =
                totals.path("skipped").valueStream().mapToLong(JsonNode::asLong).sum();
        String jobs = totals.path("jobs")
                .propertyStream()
                .map(status -> Words.number(status.getValue().asLong()) + " " + status.getKey())
                .collect(Collectors.joining(", "));
        return (isDryRun ? "Would replay " : "Replayed ") + Words.number(matched - skipped) + " of "
                + Words.count(matched, "event") + (jobs.isEmpty() ? "" : " (jobs: " + jobs + ")");
    }

    @Override
    String progress() {
        return (isDryRun
                        ? "Checked " + Words.count(totals.path("matched").asLong(), "event")
                        : "Replayed " + Words.count(totals.path("replayed").asLong(), "event"))
                + " so far";
    }

    @Override
    String howToGoOn() {
        return "If this is cut short, run it again with --key " + key + ", and no job is made twice";
    }

    @Override
    boolean explainRest() {
        totals.path("skipped")
                .forEachEntry((why, count) -> output.remark((isDryRun ? "Would skip " : "Skipped ")
                        + Words.count(count.asLong(), "event") + " (" + why + "): " + explain(why)));
        if (totals.path("matched").asLong() == 0
                && !filter.query().containsKey("outcome")
                && !filter.query().containsKey("ref")) {
            output.remark("No accepted event matches; --outcome takes refused, failed or unmatched ones");
        }
        return totals.path("skipped").propertyStream().anyMatch(skipped -> !HARMLESS.contains(skipped.getKey()));
    }

    private static String explain(String why) {
        return switch (why) {
            case "duplicate" -> "the queue already has its job, or has had it";
            case "unmatched" -> "no route takes it";
            case "expired" -> "it is older than its queue's maxAge; `forebay outbox retry --force` delivers it";
            case "parked" -> "its job is parked; `forebay outbox list --state parked` says why";
            case "dropped" -> "it could not be published";
            case "no_body" -> "its body was not kept, so its sender must send it again";
            case "redacted" -> "it cannot be verified or read without the fields that were redacted";
            case "expression_failed" -> "a route fails on it, perhaps for want of a field that was redacted";
            case "unknown_source" -> "its source is not configured";
            case "unknown_tenant" -> "its source has no such tenant";
            case "tenant_unavailable" -> "its tenant's secrets cannot be used; `forebay tenants show` says why";
            default -> "it still fails this check, so it is forged, or the source's settings are not yet right";
        };
    }
}
