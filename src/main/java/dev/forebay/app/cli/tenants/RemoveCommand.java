package dev.forebay.app.cli.tenants;

import dev.forebay.app.cli.AdminCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "remove", description = "Remove a tenant, without asking. Its jobs and its events stay.")
final class RemoveCommand extends AdminCommand {
    @Mixin
    final TenantArguments tenant = new TenantArguments();

    @Override
    public Integer call() {
        String path = tenant.path(output);
        output.result(connect().call("DELETE", path), "Removed " + tenant.tenant);
        return 0;
    }
}
