package dev.forebay.app.cli.tenants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.Table;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "list", description = "List a source's tenants by name, without their secrets.")
final class TenantListCommand extends AdminCommand {
    @Parameters(paramLabel = "SOURCE", description = "A source with `tenants: true`.")
    String source = "";

    @Option(names = "--search", paramLabel = "TEXT", description = "Only names with this text, in any letter case.")
    String search = "";

    private final Table table = new Table("TENANT", "ADDED", "CHANGED", "KEY", "FAULT");

    @Override
    public Integer call() {
        String path = ApiClient.path("sources", source, "tenants");
        connect().list(path, Map.of("search", search), "tenants", Long.MAX_VALUE, page -> {
            if (page.listed() == 0) {
                output.remark("No tenant matches");
            } else {
                print(page.items());
            }
        });
        return 0;
    }

    private void print(JsonNode tenants) {
        if (output.json) {
            tenants.forEach(output::object);
            return;
        }
        tenants.forEach(tenant -> table.add(
                tenant.path("tenant").asText(),
                tenant.path("createdAt").asText(),
                tenant.path("updatedAt").asText(),
                tenant.path("key").asText(),
                tenant.path("fault").asText("-")));
        table.printTo(output);
    }
}
