package dev.forebay.app.cli.tenants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.Output;
import dev.forebay.base.Json;
import dev.forebay.base.Words;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "reencrypt", description = "Encrypt all tenants' secrets under the first key of secretsKey.")
final class ReencryptCommand extends AdminCommand {
    @Override
    public Integer call() {
        ApiClient admin = connect();
        long changed = 0;
        long unreadable = 0;
        JsonNode step = Json.object();
        do {
            step = admin.call(
                    "POST",
                    "/tenants/reencrypt",
                    Map.of("after", step.path("next").asText("")));
            changed += step.path("changed").asLong();
            unreadable += step.path("unreadable").asLong();
            if (step.hasNonNull("next")) {
                output.progress("Encrypted the secrets of " + Words.count(changed, "tenant") + " so far");
            }
        } while (step.hasNonNull("next"));
        String key = step.path("key").asText();
        output.result(
                Json.object().put("key", key).put("changed", changed).put("unreadable", unreadable),
                "Encrypted the secrets of " + Words.count(changed, "tenant") + " under the key " + key
                        + (unreadable == 0 ? "" : ". No key decrypts those of " + Words.number(unreadable)));
        return unreadable == 0 ? 0 : Output.INCOMPLETE;
    }
}
