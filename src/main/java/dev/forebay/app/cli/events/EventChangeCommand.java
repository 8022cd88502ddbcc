package dev.forebay.app.cli.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.app.cli.Output;
import dev.forebay.base.Deadline;
import dev.forebay.base.Json;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Changes all events that a filter matches, call by call. A call can be repeated safely, so one that fails is. */
abstract class EventChangeCommand extends AdminCommand {
    private static final long PATIENCE_MILLIS = 60_000;
    private static final long RETRY_MILLIS = 1000;

    @Mixin
    final EventOptions filter = new EventOptions();

    @Option(names = "--dry-run", description = "Only count, and change nothing.")
    boolean isDryRun;

    /** The sums of the replies' counts, also those by name, and their other lists. */
    final ObjectNode totals = Json.object();

    abstract JsonNode send(ApiClient admin, ObjectNode order);

    abstract String summary();

    String progress() {
        return summary() + " so far";
    }

    /** What to say to someone who has to run the command again. */
    abstract String howToGoOn();

    /** Remarks on what is left undone, and gives whether there is any. */
    abstract boolean explainRest();

    @Override
    public Integer call() throws InterruptedException {
        ObjectNode order = Json.MAPPER.valueToTree(filter.query());
        if (order.isEmpty()) {
            throw filter.mistake("Say which events, by a REF or a filter such as --since 2h");
        }
        ApiClient admin = connect();
        JsonNode reply;
        do {
            reply = sendPatiently(admin, order.put("dryRun", isDryRun));
            add(totals, reply);
            order.set("after", reply.path("next"));
            if (reply.path("more").asBoolean()) {
                output.progress(progress());
            }
        } while (reply.path("more").asBoolean());
        totals.set("gaps", reply.path("gaps"));
        if (reply.has("pendingJobs")) {
            totals.set("pendingJobs", reply.path("pendingJobs"));
        }
        output.result(totals, summary());
        GapRemarks.print(reply.path("gaps"), output);
        return explainRest() ? Output.INCOMPLETE : 0;
    }

    private JsonNode sendPatiently(ApiClient admin, ObjectNode order) throws InterruptedException {
        long giveUpAt = Deadline.now() + PATIENCE_MILLIS;
        while (true) {
            try {
                return send(admin, order);
            } catch (CommandFailure failure) {
                // Without a code, no gateway has answered. At the first call that is more likely a wrong address.
                boolean mayPass = List.of("unavailable", "overloaded").contains(failure.code())
                        || (failure.code().isEmpty() && !totals.isEmpty());
                if (!mayPass || Deadline.now() > giveUpAt) {
                    if (!isDryRun && (mayPass || failure.code().isEmpty() || !totals.isEmpty())) {
                        output.remark((totals.isEmpty() ? "" : progress() + ". ") + howToGoOn());
                    }
                    throw failure;
                }
                output.progress("Trying again: " + failure.getMessage());
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    private static void add(ObjectNode sums, JsonNode reply) {
        reply.forEachEntry((name, value) -> {
            if (value.isNumber()) {
                sums.put(name, sums.path(name).asLong() + value.asLong());
            } else if (value.isObject()) {
                add(sums.withObjectProperty(name), value);
            } else if (value instanceof ArrayNode items && !name.equals("gaps")) {
                sums.withArrayProperty(name).addAll(items);
            }
        });
    }
}
