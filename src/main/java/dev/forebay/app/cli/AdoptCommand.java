package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "adopt", description = "Deliver through this gateway the rows that wait for another destination.")
final class AdoptCommand extends AdminCommand {
    @Parameters(paramLabel = "QUEUE", description = "The queue's name, or a backlog as `status` shows it.")
    String queue = "";

    @Option(names = "--force", description = "Take the rows in doubt too. The old destination may have run their jobs.")
    boolean force;

    @Override
    public Integer call() {
        ApiClient admin = connect();
        long adopted = 0;
        JsonNode page;
        do {
            page = admin.call("POST", ApiClient.path("queues", queue, "adopt") + (force ? "?force=true" : ""));
            adopted += page.path("adopted").asLong();
        } while (page.path("more").asBoolean());
        long skipped = page.path("skipped").asLong();
        output.result(
                Json.object().put("adopted", adopted).put("skipped", skipped),
                "Adopted " + Output.rows(adopted) + " of " + queue);
        if (skipped == 0) {
            return 0;
        }
        output.remark("Skipped " + Output.rows(skipped) + " in doubt, which the old destination may already have. "
                + "--force takes them, and they may then run twice");
        return Output.INCOMPLETE;
    }
}
