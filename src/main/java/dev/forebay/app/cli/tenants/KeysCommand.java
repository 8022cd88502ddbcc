package dev.forebay.app.cli.tenants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.app.cli.Output;
import dev.forebay.app.cli.Table;
import picocli.CommandLine.Command;

@Command(name = "keys", description = "Show how many tenants are under each key of secretsKey.")
final class KeysCommand extends AdminCommand {
    @Override
    public Integer call() {
        JsonNode tenants = connect().call("GET", "/status").path("tenants");
        if (!tenants.isObject()) {
            throw new CommandFailure("No source has tenants; `tenants: true` in a source turns them on");
        } else if (!tenants.path("loaded").asBoolean() || tenants.hasNonNull("fault")) {
            // An old count could pass for leave to remove a key.
            throw new CommandFailure("The gateway cannot count the tenants now: "
                    + tenants.path("fault").asText("it is still reading them"));
        }
        JsonNode keys = tenants.path("keys");
        if (output.json) {
            keys.forEach(output::object);
        } else {
            Table table = new Table("KEY", "TENANTS", "IN SECRETSKEY");
            for (int index = 0; index < keys.size(); index++) {
                JsonNode key = keys.get(index);
                table.add(
                        key.path("id").asText(),
                        key.path("tenants").asText(),
                        key.path("configured").asBoolean() ? "number " + (index + 1) : "missing");
            }
            table.printTo(output);
        }
        return tenants.path("unreadable").asLong() > 0 ? Output.INCOMPLETE : 0;
    }
}
