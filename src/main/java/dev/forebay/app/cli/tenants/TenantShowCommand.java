package dev.forebay.app.cli.tenants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "show", description = "Show one tenant, without its secrets.")
final class TenantShowCommand extends AdminCommand {
    @Mixin
    final TenantArguments tenant = new TenantArguments();

    @Override
    public Integer call() {
        String path = tenant.path(output);
        JsonNode found = connect().call("GET", path);
        if (output.json) {
            output.object(found);
        } else {
            Table fields = new Table("FIELD", "VALUE");
            found.forEachEntry((name, value) -> fields.add(name, value.asText("-")));
            fields.printTo(output);
        }
        return 0;
    }
}
