package dev.forebay.app;

import dev.forebay.app.cli.CommandFailure;
import dev.forebay.app.cli.OutboxCommand;
import dev.forebay.app.cli.TailCommand;
import dev.forebay.app.cli.access.AuditCommand;
import dev.forebay.app.cli.access.WhoamiCommand;
import dev.forebay.app.cli.events.EventsCommand;
import dev.forebay.app.cli.split.SplitCommand;
import dev.forebay.app.cli.tenants.TenantsCommand;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
        name = "forebay",
        description = "An HTTP gateway into Redis queues, with an outbox on disk or in Postgres.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            InitCommand.class,
            ServeCommand.class,
            CheckCommand.class,
            MigrateCommand.class,
            ProvidersCommand.class,
            SendCommand.class,
            TailCommand.class,
            OutboxCommand.class,
            EventsCommand.class,
            TenantsCommand.class,
            SplitCommand.class,
            AuditCommand.class,
            WhoamiCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main()).setExpandAtFiles(false).setExecutionExceptionHandler(Main::explain);
    }

    /** Only a bug is worth a stack trace. */
    private static int explain(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof StartFailure || failure instanceof CommandFailure)) {
            throw failure;
        }
        command.getErr().println(failure.getMessage());
        return 1;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"forebay " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
