package dev.forebay.app.cli.split;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.base.Json;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "split",
        description = "Take some of a queue's jobs, or copies of them, until Ctrl-C.",
        footer =
                "%nA client with the right `split` sets FOREBAY_TOKEN, and gives the public port as --url or FOREBAY_URL.")
public final class SplitCommand extends AdminCommand {
    private static final int RENEWALS_PER_TTL = 4;
    private static final int PRINTED_PER_LEASE = 100;
    private static final Duration GRACE = Duration.ofSeconds(3);

    private interface Task {
        void run() throws InterruptedException;
    }

    @Parameters(paramLabel = "QUEUE", description = "The queue's name.")
    String queue = "";

    @Option(
            names = "--match",
            paramLabel = "FIELD=REGEX",
            description = "A condition on a top-level field of a webhook's body, or of another job's data. Repeatable.")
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

    @Option(names = "--mirror", description = "Take copies, and leave the jobs to the deployed workers.")
    boolean mirror;

    @Mixin
    final PullOptions pulling = new PullOptions();

    private final CompletableFuture<@Nullable Void> over = new CompletableFuture<>();

    @Override
    public Integer call() throws InterruptedException {
        pulling.check(this::misuse);
        ApiClient gateway = connectAsClientOrUser();
        JsonNode split = resume == null ? open(gateway) : resume(gateway, resume);
        SplitCalls calls = new SplitCalls(gateway, split.path("id").asText(), output);
        Puller puller = new Puller(calls, pulling.prints);
        Thread ending = new Thread(() -> end(calls, puller, split));
        Runtime.getRuntime().addShutdownHook(ending);
        try {
            announce(split);
            if (pulling.isOn()) {
                begin(puller::extendLeases);
                begin(() -> pull(calls, puller, split.path("mirror").asBoolean()));
            }
            begin(() ->
                    renewUntilEnded(calls, (long) (split.path("leaseSeconds").asDouble() * 1000)));
            over.get();
            return 0;
        } catch (CommandFailure | ExecutionException failure) {
            end(calls, puller, split);
            throw failure instanceof CommandFailure own ? own : (RuntimeException) requireNonNull(failure.getCause());
        } finally {
            forget(ending);
        }
    }

    private void announce(JsonNode split) {
        String name = split.path("temporaryQueue").asText();
        if (!pulling.isOn()) {
            output.result(split, name);
            output.remark("Point a worker at this queue, with the prefix "
                    + split.path("prefix").asText() + ". Ctrl-C ends the split.");
        } else if (split.path("mirror").asBoolean()) {
            output.remark("Opened " + name + ". The deployed workers still get these jobs. Ctrl-C ends the mirror.");
        } else {
            String fate = pulling.to == null ? "are only printed, and wait for its end" : "run here alone";
            output.remark("Opened " + name + ". Its jobs " + fate + ". Ctrl-C ends the split.");
        }
    }

    /** Printing does not do a job's work, so it completes only a copy. */
    private void pull(SplitCalls calls, Puller puller, boolean isMirror) throws InterruptedException {
        if (pulling.to != null) {
            puller.pull(1, new Forwarder(calls, pulling.target()));
            return;
        }
        puller.pull(isMirror ? 1 : PRINTED_PER_LEASE, (job, isStillLeased) -> {
            job.print(output, null);
            if (isMirror) {
                calls.settle("ack", List.of(job.receipt()), Json.object());
            }
            return isMirror;
        });
    }

    /** A task that fails ends the command. */
    private void begin(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (InterruptedException exiting) {
                Thread.currentThread().interrupt();
            } catch (RuntimeException failure) {
                over.completeExceptionally(failure);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private JsonNode open(ApiClient gateway) {
        if (match.isEmpty() && when == null && !mirror) {
            throw misuse("Say which jobs to take, with --match or --when, or copy them all with --mirror");
        }
        ObjectNode split = Json.object()
                .put("queue", queue)
                .put("when", when)
                .put("lease", lease)
                .put("drainTimeout", drainTimeout);
        match.forEach(split.putObject("match")::put);
        // A gateway of an earlier release refuses the field.
        return gateway.post("/splits", mirror ? split.put("mirror", true) : split);
    }

    private JsonNode resume(ApiClient gateway, String id) {
        if (!match.isEmpty() || when != null || mirror || lease != null || drainTimeout != null) {
            throw misuse("A split that is resumed keeps its own kind, conditions and times");
        }
        for (JsonNode split : gateway.call("GET", "/splits").path("splits")) {
            String ofSplit = split.path("queue").asText();
            if (split.path("id").asText().equals(id) && !ofSplit.equals(queue)) {
                throw misuse("The split " + id + " is of the queue " + ofSplit);
            }
        }
        return gateway.call("POST", ApiClient.path("splits", id, "resume"));
    }

    /** A gateway that is away may come back before the jobs return, so only its word ends this. */
    private void renewUntilEnded(SplitCalls calls, long ttlMillis) throws InterruptedException {
        long dropped = 0;
        while (true) {
            Thread.sleep(ttlMillis / RENEWALS_PER_TTL);
            try {
                JsonNode renewed = calls.gateway().call("POST", ApiClient.path("splits", calls.id(), "renew"));
                if (renewed.at("/inRedis/dropped").asLong() > dropped) {
                    dropped = renewed.at("/inRedis/dropped").asLong();
                    output.remark("The mirror has had no room for " + dropped + " of its copies so far.");
                }
            } catch (CommandFailure failure) {
                if (SplitCalls.hasEnded(failure)) {
                    output.remark(
                            "The split has ended, on request or since it was not renewed in time. No job is lost.");
                    over.complete(null);
                    return;
                } else if (SplitCalls.isFinal(failure)) {
                    throw failure;
                }
                output.remark("Cannot renew the split, and trying again: " + failure.getMessage());
            }
        }
    }

    private void end(SplitCalls calls, Puller puller, JsonNode split) {
        try {
            puller.stop(GRACE);
            long seconds = calls.gateway()
                    .call("DELETE", ApiClient.path("splits", calls.id()))
                    .path("returnsInSeconds")
                    .asLong();
            output.remark((split.path("mirror").asBoolean()
                            ? "Ended the mirror. Its copies are dropped"
                            : "Ended the split. Its unfinished jobs return to "
                                    + split.path("queue").asText())
                    + (seconds == 0 ? "." : " in " + seconds + " s, unless you add --resume " + calls.id() + "."));
        } catch (CommandFailure failure) {
            output.remark(
                    "The split ends when its lease does, since it could not be ended now: " + failure.getMessage());
        } catch (InterruptedException exiting) {
            Thread.currentThread().interrupt();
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
        return new ParameterException(output.commandLine(), cause);
    }
}
