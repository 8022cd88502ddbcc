package dev.forebay.app;

import dev.forebay.app.cli.CommandFailure;
import dev.forebay.config.sender.Presets;
import dev.forebay.config.sender.Providers;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "providers", description = "List the presets, or print one to copy into the configuration.")
final class ProvidersCommand extends ConfigCommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "A preset's name.")
    @Nullable
    String name;

    @Override
    public Integer call() {
        if (name == null) {
            int width = Presets.NAMES.stream().mapToInt(String::length).max().orElseThrow();
            String line = "%-" + width + "s  %s";
            print(line.formatted("PROVIDER", "SENDER"));
            Presets.NAMES.forEach(
                    preset -> print(line.formatted(preset, Presets.of(preset).title())));
            return 0;
        }
        String preset = name.toLowerCase(Locale.ROOT);
        if (Providers.GENERIC.contains(preset)) {
            throw new CommandFailure(
                    "The provider " + preset + " is no preset: a source's own settings describe its sender");
        } else if (!Presets.NAMES.contains(preset)) {
            List<String> alike = Providers.alike(preset, Presets.NAMES);
            throw new CommandFailure("No preset is named " + name + "; "
                    + (alike.isEmpty() ? "`forebay providers` lists them" : "try " + String.join(" or ", alike)));
        }
        print("providers:\n  " + preset + ":\n"
                + Presets.textOf(preset).indent(4).replaceAll("(?m) +$", "").stripTrailing());
        return 0;
    }
}
