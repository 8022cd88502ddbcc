package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(name = "split", description = "Send some of a queue's jobs to a temporary queue, until Ctrl-C.")
public final class SplitCommand extends AdminCommand {
    private static final int RENEWALS_PER_TTL = 4;

    @Parameters(paramLabel = "QUEUE", description = "The queue's name.")
    String queue = "";

    @Option(
            names = "--match",
            paramLabel = "FIELD=REGEX",
            description = "A condition on a top-level field. Repeatable.")
    Map<String, String> match = new LinkedHashMap<>();

    @Option(names = "--when", paramLabel = "JQ", description = "A condition in jq.")
    @Nullable
    String when;

    @Option(
            names = "--lease",
            paramLabel = "DURATION",
            description = "How long the split outlives this command if it is killed. Default: 30s.")
    @Nullable
    String lease;

    @Option(
            names = "--drain-timeout",
            paramLabel = "DURATION",
            description = "How long unfinished jobs wait after the end, before they return. Default: 30s.")
    @Nullable
    String drainTimeout;

    @Option(names = "--resume", paramLabel = "ID", description = "Take up a split whose jobs have not returned yet.")
    @Nullable
    String resume;

    @Override
    public Integer call() throws InterruptedException {
        AdminClient admin = connect();
        JsonNode split = resume == null ? open(admin) : resume(admin, resume);
        String id = split.path("id").asText();
        Thread ending = new Thread(() -> end(admin, id));
        Runtime.getRuntime().addShutdownHook(ending);
        try {
            output.result(split, split.path("temporaryQueue").asText());
            output.remark("Point a worker at this queue, with the prefix "
                    + split.path("prefix").asText() + ". Ctrl-C ends the split.");
            renewUntilEnded(admin, id, (long) (split.path("leaseSeconds").asDouble() * 1000));
        } catch (CommandFailure failure) {
            end(admin, id);
            throw failure;
        } finally {
            forget(ending);
        }
        return 0;
    }

    private JsonNode open(AdminClient admin) {
        if (match.isEmpty() && when == null) {
            throw misuse("Say which jobs to take, with --match or --when");
        }
        ObjectNode split = Json.object()
                .put("queue", queue)
                .put("when", when)
                .put("lease", lease)
                .put("drainTimeout", drainTimeout);
        match.forEach(split.putObject("match")::put);
        return admin.post("/splits", split);
    }

    private JsonNode resume(AdminClient admin, String id) {
        if (!match.isEmpty() || when != null || lease != null || drainTimeout != null) {
            throw misuse("A split that is resumed keeps its own conditions and times");
        }
        return admin.call("POST", AdminClient.path("splits", id, "resume"));
    }

    /** A gateway that is away may come back before the jobs return, so only its word ends this. */
    private void renewUntilEnded(AdminClient admin, String id, long ttlMillis) throws InterruptedException {
        while (true) {
            Thread.sleep(ttlMillis / RENEWALS_PER_TTL);
            try {
                admin.call("POST", AdminClient.path("splits", id, "renew"));
            } catch (CommandFailure failure) {
                if (failure.code().equals("split_ended") || failure.code().equals("unknown_split")) {
                    output.remark("The split has ended.");
                    return;
                }
                output.remark("Cannot renew the split, and trying again: " + failure.getMessage());
            }
        }
    }

    private void end(AdminClient admin, String id) {
        try {
            long seconds = admin.call("DELETE", AdminClient.path("splits", id))
                    .path("returnsInSeconds")
                    .asLong();
            output.remark("Ended the split. Its unfinished jobs return to " + queue
                    + (seconds == 0 ? "." : " in " + seconds + " s, unless you add --resume " + id + "."));
        } catch (CommandFailure failure) {
            output.remark(
                    "The split ends when its lease does, since it could not be ended now: " + failure.getMessage());
        }
    }

    private static void forget(Thread ending) {
        try {
            Runtime.getRuntime().removeShutdownHook(ending);
        } catch (IllegalStateException exiting) {
            // The hook is already running.
        }
    }

    private ParameterException misuse(String cause) {
        return new ParameterException(output.command.commandLine(), cause);
    }
}
