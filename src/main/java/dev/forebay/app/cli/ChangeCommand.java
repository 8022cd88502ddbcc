package dev.forebay.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
    abstract JsonNode change(ApiClient admin, Map<String, String> query);

    /** One sentence for each cause. */
    abstract List<String> whySkipped();

    ObjectNode result() {
        return Json.object().put("changed", changed).put("skipped", skipped);
    }

    /** What to add to the number of changed rows. */
    String particulars() {
        return "";
    }

    @Override
    public Integer call() {
        if ((row == null) == filter.query().isEmpty()) {
            throw filter.mistake("Give either QUEUE and SEQ, or a filter such as --state parked");
        }
        ApiClient admin = connect();
        changeAll(admin);
        output.result(result(), summary());
        if (skipped > 0) {
            whySkipped().forEach(output::remark);
        }
        return skipped > 0 ? Output.INCOMPLETE : 0;
    }

    private void changeAll(ApiClient admin) {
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
        return done + " " + Output.rows(changed) + particulars() + (skipped > 0 ? " and skipped " + skipped : "");
    }

    @Command(
            name = "retry",
            description = "Make parked rows pending again: one, or all that match. A route that failed runs again.")
    static final class Retry extends ChangeCommand {
        @Option(
                names = "--force",
                description = "Take rows that are past maxAge too, and deliver each whatever its age.")
        boolean force;

        @Option(
                names = "--raw",
                description =
                        "Do not run a failed route again: deliver the whole event, without its data and optsFrom.")
        boolean raw;

        private final Map<String, Long> refused = new TreeMap<>();
        private long routedRows;
        private long rawRows;

        Retry() {
            super("Retried");
        }

        @Override
        JsonNode change(ApiClient admin, Map<String, String> query) {
            query.put("force", String.valueOf(force));
            if (raw) {
                query.put("raw", "true");
            }
            JsonNode page = admin.call("POST", (row == null ? "/outbox" : row.path()) + "/retry", query);
            routedRows += page.path("routed").asLong();
            rawRows += page.path("raw").asLong();
            page.path("refused").forEachEntry((code, rows) -> refused.merge(code, rows.asLong(), Long::sum));
            return page;
        }

        @Override
        ObjectNode result() {
            return super.result()
                    .put("routed", routedRows)
                    .put("raw", rawRows)
                    .set("refused", Json.MAPPER.valueToTree(refused));
        }

        @Override
        String particulars() {
            if (rawRows > 0) {
                return " (" + rawRows + " raw, with the whole event)";
            }
            return routedRows > 0 ? " (" + routedRows + " routed again)" : "";
        }

        @Override
        List<String> whySkipped() {
            List<String> causes = new ArrayList<>();
            refused.forEach((code, rows) -> causes.add(Output.rows(rows) + ": " + adviceFor(code)));
            long others = super.skipped - refused.values().stream().reduce(0L, Long::sum);
            if (others > 0) {
                causes.add(Output.rows(others) + ": moved, changed or found damaged meanwhile; run it again");
            }
            return causes;
        }

        private static String adviceFor(String code) {
            String orRaw = ", or add --raw to deliver the whole event";
            return switch (code) {
                case "row_expired" -> "older than the queue's maxAge; add --force";
                case "row_in_doubt" -> "may be in Redis or on the way there; try again once Redis has answered";
                case "unknown_group" -> "of a consumer group that no longer exists; create it again, or discard";
                case "unavailable" -> "history cannot record the job just now; try again once Postgres is back";
                case "expression_failed" -> "the route fails again, and `outbox show` has the error; mend it" + orRaw;
                case "route_declined" -> "the route does not take the event; discard" + orRaw;
                case "route_gone" -> "the route is gone, goes to another queue or cannot be told; restore it" + orRaw;
                case "job_too_large" -> "the route makes a job over maxJobSize or sizeLimit; change either" + orRaw;
                default -> code;
            };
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
        JsonNode change(ApiClient admin, Map<String, String> query) {
            return row == null ? admin.call("POST", "/outbox/discard", query) : admin.call("DELETE", row.path());
        }

        @Override
        List<String> whySkipped() {
            return List.of("A skipped row may be in Redis or on its way there; try again once Redis has answered");
        }
    }
}
