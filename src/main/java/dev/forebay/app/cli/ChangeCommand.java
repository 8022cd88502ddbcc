package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Changes one row, or page by page all that a filter matches. */
abstract class ChangeCommand extends AdminCommand {
    @ArgGroup(exclusive = false)
    @Nullable
    RowArguments row;

    @Mixin
    final FilterOptions filter = new FilterOptions();

    private final String done;
    private long changed;
    private long skipped;

    private ChangeCommand(String done) {
        this.done = done;
    }

    /** Changes the row if one is named, and otherwise the next page of those that the query matches. */
    abstract JsonNode change(AdminClient admin, Map<String, String> query);

    abstract String whySkipped();

    @Override
    public Integer call() {
        if ((row == null) == filter.query().isEmpty()) {
            throw filter.mistake("Give either QUEUE and SEQ, or a filter such as --state parked");
        }
        AdminClient admin = connect();
        changeAll(admin);
        output.result(Json.object().put("changed", changed).put("skipped", skipped), summary());
        if (skipped > 0) {
            output.remark(whySkipped());
        }
        return skipped > 0 ? Output.INCOMPLETE : 0;
    }

    private void changeAll(AdminClient admin) {
        Map<String, String> query = filter.query();
        try {
            JsonNode page = count(change(admin, query));
            while (page.hasNonNull("next")) {
                output.progress(summary() + " so far");
                query.put("after", page.path("next").asText());
                page = count(change(admin, query));
            }
        } catch (CommandFailure failure) {
            if (changed > 0) {
                output.remark(done + " at least " + Output.rows(changed) + "; run it again for the rest");
            }
            throw failure;
        }
    }

    private JsonNode count(JsonNode page) {
        changed += page.path("changed").asLong();
        skipped += page.path("skipped").asLong();
        return page;
    }

    private String summary() {
        return done + " " + Output.rows(changed) + (skipped > 0 ? " and skipped " + skipped : "");
    }

    @Command(name = "retry", description = "Make parked rows pending again: one, or all that match.")
    static final class Retry extends ChangeCommand {
        @Option(
                names = "--force",
                description = "Take rows that are past maxAge too, and deliver each whatever its age.")
        boolean force;

        Retry() {
            super("Retried");
        }

        @Override
        JsonNode change(AdminClient admin, Map<String, String> query) {
            query.put("force", String.valueOf(force));
            return admin.call("POST", (row == null ? "/outbox" : row.path()) + "/retry", query);
        }

        @Override
        String whySkipped() {
            return "A skipped row " + (force ? "" : "is older than its queue's maxAge and needs --force, or ")
                    + "is a dead letter of a consumer group that no longer exists";
        }
    }

    @Command(name = "discard", description = "Delete rows for good: one, or all in a --state that match.")
    static final class Discard extends ChangeCommand {
        Discard() {
            super("Discarded");
        }

        @Override
        public Integer call() {
            if (row == null && !filter.query().containsKey("state")) {
                throw filter.mistake("Give either QUEUE and SEQ, or --state, so that no pending job goes by accident");
            }
            return super.call();
        }

        @Override
        JsonNode change(AdminClient admin, Map<String, String> query) {
            return row == null ? admin.call("POST", "/outbox/discard", query) : admin.call("DELETE", row.path());
        }

        @Override
        String whySkipped() {
            return "A skipped row may be in Redis or on its way there; try again once Redis has answered";
        }
    }
}
