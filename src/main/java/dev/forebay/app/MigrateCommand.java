package dev.forebay.app;

import dev.forebay.config.Config;
import picocli.CommandLine.Command;

@Command(name = "migrate", description = "Create or upgrade the outbox's schema, and exit.")
final class MigrateCommand extends ConfigCommand {
    @Override
    public Integer call() {
        Config config = open().atStart();
        print("The schema " + config.postgres().schema() + " is at version " + Gateway.migrate(config));
        return 0;
    }
}
