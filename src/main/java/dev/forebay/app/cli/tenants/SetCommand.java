package dev.forebay.app.cli.tenants;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.app.cli.AdminCommand;
import dev.forebay.app.cli.ApiClient;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.base.Json;
import java.io.Console;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "set",
        aliases = "add",
        description = "Add a tenant, or replace its secrets. They come one to a line, from --secrets-file, "
                + SecretInput.VARIABLE + " or standard input.")
final class SetCommand extends AdminCommand {
    @Mixin
    final TenantArguments tenant = new TenantArguments();

    /** Without it, the complaint about a further argument would quote what may be a secret. */
    @Parameters(index = "2..*", hidden = true)
    List<String> stray = List.of();

    @Option(names = "--secrets-file", paramLabel = "FILE", description = "Has the secrets. - is standard input.")
    @Nullable
    Path secretsFile;

    @Override
    public Integer call() {
        if (!stray.isEmpty()) {
            throw new ParameterException(
                    output.commandLine(), "Anyone can read a command line, so give secrets on standard input");
        }
        String path = tenant.path(output);
        ApiClient admin = connect();
        List<String> secrets = SecretInput.secretsIn(given());
        if (secrets.isEmpty()) {
            throw new CommandFailure(
                    "No secret was given: put one in --secrets-file, " + SecretInput.VARIABLE + " or standard input");
        }
        JsonNode saved = admin.put(path, Json.object().set("secrets", Json.MAPPER.valueToTree(secrets)));
        output.result(
                saved,
                (saved.path("created").asBoolean() ? "Added " : "Replaced the secrets of ") + tenant.tenant
                        + ", whose webhooks go to " + saved.path("path").asText());
        return 0;
    }

    private String given() {
        String variable = System.getenv().getOrDefault(SecretInput.VARIABLE, "");
        Console terminal = terminal();
        if (secretsFile == null && !variable.isBlank()) {
            return variable;
        }
        if (secretsFile != null || terminal == null) {
            return SecretInput.read(secretsFile);
        }
        char[] typed = terminal.readPassword("Secret: ");
        return typed == null ? "" : new String(typed);
    }

    /** From Java 22 on, there may be a console although the input is a pipe. */
    @SuppressWarnings("SystemConsoleNull")
    private static @Nullable Console terminal() {
        Console console = System.console();
        try {
            return console == null
                            || (boolean) Console.class.getMethod("isTerminal").invoke(console)
                    ? console
                    : null;
        } catch (ReflectiveOperationException earlierJava) {
            return console;
        }
    }
}
