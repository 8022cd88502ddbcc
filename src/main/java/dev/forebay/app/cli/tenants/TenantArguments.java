package dev.forebay.app.cli.tenants;

import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.Output;
import dev.forebay.tenant.TenantNames;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** A mixin that names one tenant. */
final class TenantArguments {
    @Parameters(index = "0", paramLabel = "SOURCE", description = "A source with `tenants: true`.")
    String source = "";

    @Parameters(index = "1", paramLabel = "TENANT", description = "The tenant's name.")
    String tenant = "";

    String path(Output output) {
        String flaw = TenantNames.flaw(tenant);
        if (flaw != null) {
            throw new ParameterException(output.commandLine(), "TENANT " + flaw);
        }
        return ApiClient.path("sources", source, "tenants", tenant);
    }
}
