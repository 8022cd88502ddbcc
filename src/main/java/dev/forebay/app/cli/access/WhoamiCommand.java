package dev.forebay.app.cli.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import picocli.CommandLine.Command;

@Command(name = "whoami", description = "Show which user a gateway takes you for, and your role.")
public final class WhoamiCommand extends AdminCommand {
    @Override
    public Integer call() {
        JsonNode me = connect().call("GET", "/me");
        output.result(me, me.path("name").asText() + " (" + me.path("role").asText() + ")");
        return 0;
    }
}
