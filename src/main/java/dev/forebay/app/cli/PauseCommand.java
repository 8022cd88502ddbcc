package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Stops or starts a queue's replay. */
abstract class PauseCommand extends AdminCommand {
    @Parameters(paramLabel = "QUEUE", description = "The queue's name.")
    String queue = "";

    @Override
    public Integer call() {
        String action = output.command.name();
        String done = action.equals("pause") ? "Paused" : "Resumed";
        JsonNode reply = connect().call("POST", ApiClient.path("queues", queue, action));
        output.result(
                reply,
                done + " the replay of " + queue
                        + (reply.path("onlyHere").asBoolean() ? " on this gateway's disk" : " on every gateway"));
        return 0;
    }

    @Command(name = "pause", description = "Stop a queue's replay, on every gateway that shares the outbox.")
    static final class Pause extends PauseCommand {}

    @Command(name = "resume", description = "End a pause.")
    static final class Resume extends PauseCommand {}
}
