package dev.forebay.app.cli.split;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.app.cli.Output;
import dev.forebay.base.JsonSpan;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** The requests about one split that is open. */
record SplitCalls(ApiClient gateway, String id, Output output, AtomicBoolean isWaiting) {
    private static final long RETRY_MILLIS = 500;
    private static final Set<String> FINAL = Set.of("unauthorized", "forbidden", "bad_request");

    SplitCalls(ApiClient gateway, String id, Output output) {
        this(gateway, id, output, new AtomicBoolean());
    }

    /** Tries until the gateway takes it, or refuses it for good. The split's end is left to its renewal to notice. */
    JsonSpan insist(String action, ObjectNode body, String... answers) throws InterruptedException {
        while (true) {
            try {
                JsonSpan reply = gateway.postForBytes(ApiClient.path("splits", id, action), body);
                if (isWaiting.getAndSet(false)) {
                    output.remark("The gateway answers again.");
                }
                return reply;
            } catch (CommandFailure failure) {
                if (isFinal(failure) || List.of(answers).contains(failure.code())) {
                    throw failure;
                } else if (!hasEnded(failure) && !isWaiting.getAndSet(true)) {
                    output.remark("Waiting, and trying again: " + failure.getMessage());
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    /** Gives the receipts whose lease was over. */
    List<String> settle(String action, List<String> receipts, ObjectNode fields) throws InterruptedException {
        receipts.forEach(fields.putArray("receipts")::add);
        return insist(action, fields).get("stale").items().stream()
                .map(JsonSpan::wholeText)
                .toList();
    }

    static boolean isFinal(CommandFailure failure) {
        return FINAL.contains(failure.code());
    }

    static boolean hasEnded(CommandFailure failure) {
        return failure.code().equals("split_ended") || failure.code().equals("unknown_split");
    }
}
