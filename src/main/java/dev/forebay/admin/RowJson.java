package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Words;
import dev.forebay.config.yaml.Units;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowState;
import dev.forebay.routing.FailedRoute;
import java.time.Duration;
import java.time.Instant;

/** Rows of the outbox, as the admin API gives them. */
final class RowJson {
    private RowJson() {}

    static ObjectNode of(OutboxRows.Summary row) {
        return Json.object()
                .put("queue", row.key().queue())
                .put("seq", row.key().seq())
                .put("state", row.state().label())
                .put("reason", row.reason())
                .put("id", row.id())
                .put("name", row.name())
                .put("tenant", row.tenant())
                .put("group", row.group())
                .put("bytes", row.bytes())
                .put("arrivedAt", row.arrivedAt().toString())
                .put("inDoubt", row.inDoubt());
    }

    /** The data is a string, so that no reader's parser rounds its numbers. */
    static ObjectNode of(OutboxRows.Whole whole) {
        OutboxRows.Details row = whole.details();
        ObjectNode json = of(row.summary()).set("opts", row.options().toTree());
        FailedRoute failed = FailedRoute.read(row.error());
        if (failed != null) {
            json.put(failed.owner().kind(), failed.owner().name())
                    .put("route", failed.route())
                    .put("error", failed.message());
        } else if (row.error() != null) {
            json.put("error", row.error());
        }
        if (row.summary().state() == RowState.EXPIRED) {
            json.put("expiry", whyExpired(row));
        }
        return json.put("data", whole.data());
    }

    /** A row does not record the {@code maxAge} that it was judged by, so this gives the present one as such. */
    private static String whyExpired(OutboxRows.Details row) {
        Instant arrivedAt = row.summary().arrivedAt();
        long ageAtArrival = Duration.between(row.eventAt(), arrivedAt).toMillis();
        long waited = Duration.between(arrivedAt, row.since()).toMillis();
        Duration maxAge = row.queue() == null ? null : row.queue().config().maxAge();
        return "The job passed its queue's maxAge" + (maxAge == null ? "" : ", which is now " + Units.describe(maxAge))
                + "."
                + (ageAtArrival > 0 ? " Its event was " + Words.duration(ageAtArrival) + " old when it arrived." : "")
                + (row.summary().reason() == null
                        ? ""
                        : " It expired " + Words.duration(waited) + " after its arrival.");
    }
}
